package io.quayside.core.access;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.WholeFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The vhosts and users of a server. */
public record Catalog(List<Account> accounts, List<User> users) {
    /** A vhost, and the twelve digits that are its AWS account and name its directory. */
    public record Account(String vhost, String id) {}

    public static Catalog initial() {
        return new Catalog(List.of(new Account("/", "000000000000")), List.of(User.guest()));
    }

    public static Catalog read(Path file) throws IOException {
        Decoder in = new Decoder(WholeFile.read(file));
        return new Catalog(in.list(from -> new Account(from.text(), from.text())), in.list(Catalog::readUser));
    }

    public void write(Path file) throws IOException {
        Encoder out = new Encoder()
                .list(accounts, (to, account) -> to.text(account.vhost()).text(account.id()));
        WholeFile.write(file, out.list(users, Catalog::writeUser).toArray());
    }

    private static User readUser(Decoder in) {
        return new User(
                in.text(),
                new PasswordHash(in.text()),
                in.list(from -> new User.AccessKey(from.text(), from.text())),
                in.flag());
    }

    private static void writeUser(Encoder out, User user) {
        out.text(user.name()).text(user.password().encoded());
        out.list(user.keys(), (to, key) -> to.text(key.id()).text(key.secret())).flag(user.loopbackOnly());
    }
}
