package io.quayside.core.access;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The stored form of a catalog. The parts that format version 4 added come at the end of whatever holds the catalog, so
 * that older data reads as having none of them.
 */
public final class CatalogCodec {
    private CatalogCodec() {}

    /** Reads a file that holds only a catalog. */
    public static Catalog decode(byte[] file) {
        Decoder in = new Decoder(file);
        return readAdditions(in, read(in));
    }

    public static byte[] encode(Catalog catalog) {
        return writeAdditions(write(new Encoder(), catalog), catalog).toArray();
    }

    /** Reads the part that every format version has. */
    public static Catalog read(Decoder in) {
        return Catalog.EMPTY.with(
                in.list(from -> new Catalog.Account(from.text(), from.text())),
                in.list(CatalogCodec::readUser),
                in.list(CatalogCodec::readPermission));
    }

    public static Encoder write(Encoder out, Catalog catalog) {
        return out.list(
                        catalog.accounts().values(),
                        (to, account) -> to.text(account.vhost()).text(account.id()))
                .list(catalog.users().values(), CatalogCodec::writeUser)
                .list(catalog.permissions().values(), CatalogCodec::writePermission);
    }

    public static Catalog readAdditions(Decoder in, Catalog catalog) {
        return in.hasMore()
                ? catalog.withLimits(in.list(CatalogCodec::readLimit).stream()
                                .flatMap(List::stream)
                                .toList())
                        .withRoles(Roles.NONE.with(in.list(CatalogCodec::readRole)))
                : catalog;
    }

    public static Encoder writeAdditions(Encoder out, Catalog catalog) {
        return out.list(
                        catalog.limits().values().entrySet(),
                        (to, limit) -> to.text(limit.getKey().scope().name())
                                .text(limit.getKey().key())
                                .list(
                                        new TreeMap<>(limit.getValue()).entrySet(),
                                        (item, value) ->
                                                item.text(value.getKey()).bits(value.getValue())))
                .list(catalog.roles().byName().values(), CatalogCodec::writeRole);
    }

    private static List<TenantLimits.Setting> readLimit(Decoder in) {
        TenantLimit limit =
                TenantLimit.Scope.valueOf(in.text()).limitNamed(in.text()).orElseThrow();
        return in.list(from -> TenantLimits.Setting.of(limit, from.text(), from.bits()));
    }

    private static Role readRole(Decoder in) {
        return new Role(
                in.text(),
                in.text(),
                in.text(),
                in.list(Decoder::text),
                in.list(from -> new Role.WebIdentity(from.text(), from.text(), from.text())),
                in.smallNumber());
    }

    private static void writeRole(Encoder out, Role role) {
        out.text(role.name()).text(role.user()).text(role.vhost()).list(role.trustedUsers(), Encoder::text);
        out.list(
                role.trustedIdentities(),
                (to, trusted) ->
                        to.text(trusted.issuer()).text(trusted.audience()).text(trusted.subject()));
        out.number(role.maxSessionSeconds());
    }

    private static User readUser(Decoder in) {
        return new User(
                in.text(),
                new PasswordHash(in.text(), in.text()),
                in.list(Decoder::text),
                in.list(from -> new User.AccessKey(from.text(), from.text(), from.text())));
    }

    private static void writeUser(Encoder out, User user) {
        out.text(user.name())
                .text(user.password().algorithm())
                .text(user.password().encoded());
        out.list(user.tags(), Encoder::text);
        out.list(user.keys(), (to, key) -> to.text(key.id()).text(key.secret()).text(key.vhost()));
    }

    private static Permission readPermission(Decoder in) {
        return new Permission(
                new Permission.Scope(in.text(), in.text(), in.text()),
                Map.of(Access.CONFIGURE, in.text(), Access.WRITE, in.text(), Access.READ, in.text()));
    }

    private static void writePermission(Encoder out, Permission permission) {
        Permission.Scope scope = permission.scope();
        out.text(scope.user()).text(scope.vhost()).text(scope.topicExchange());
        Stream.of(Access.CONFIGURE, Access.WRITE, Access.READ)
                .map(permission::pattern)
                .forEach(out::text);
    }
}
