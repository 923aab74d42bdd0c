package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.ESCAPE;
import static io.quayside.interop.console.BrowserTab.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.interop.fixtures.ManagementApiClient;
import org.junit.jupiter.api.Test;

/** Users, vhosts, limits and the audit trail. The test's user has the name of its vhost. */
class ConsoleAccessTest extends ConsoleCase {
    @Test
    void aNewUserGetsPermissionsWithAPreviewAndThenAKeyWhoseSecretIsShownOnce() throws Exception {
        declare("orders.eu", null);
        declare("secret-orders.x", null);
        open("users");
        tab.press("New user");
        tab.fill("name", "bob \n");
        tab.hasCount("dialog input:invalid", 1);
        tab.fill("name", "team:ops\n");
        tab.shows("dialog .problem", "colon");
        tab.fill("name", vhost);
        tab.click("[name=tag-monitoring]");
        confirm("Save");
        tab.filter(vhost);
        tab.hasCount(".filter + div tbody tr", 1);

        tab.press("New key");
        tab.shows("dialog", "has no permissions in any vhost");
        tab.press("Close");
        tab.press("Permissions");
        tab.fill("read", "orders.*");
        tab.shows(".preview", "Matches 2 names", "secret-orders.x", "Without ^");
        savePicture("permissions");
        tab.fill("read", "^orders");
        tab.shows(".preview", "Matches 1 name");
        confirm("Save");
        tab.shows(".filter + div .tag", "monitoring", vhost);

        tab.press("New key");
        tab.press("Create");
        tab.shows("dialog", "AWS_SECRET_ACCESS_KEY");
        String secret = tab.texts("dialog code").get(1);
        assertThat(api.must("GET", "definitions", "")).contains(secret);
        tab.type(ESCAPE);
        tab.shows("tbody", "Revoke");
        assertThat(tab.text("body")).doesNotContain(secret);

        tab.pressIn("Revoke", vhost);
        tab.shows("main", "^orders");
        tab.press("Revoke");
        confirm("Remove", "can no longer use");
        tab.shows("main", "No permissions");
        api.must("DELETE", "users/" + vhost, "");
    }

    @Test
    void savingAUserWhoWasDeletedMeanwhileIsRefused() throws Exception {
        api.must("PUT", "users/" + vhost, "{'tags': 'management'}");
        open("users");
        tab.filter(vhost);
        tab.pressIn(vhost, "Edit");
        tab.shows("dialog", "Edit " + vhost);

        api.must("DELETE", "users/" + vhost, "");
        tab.press("Save");

        tab.shows("dialog .problem", "no longer exists");
        assertThat(api.call("GET", "users/" + vhost, "").statusCode()).isEqualTo(404);
    }

    @Test
    void aPasswordIsRemoved() throws Exception {
        api.must("PUT", "users/" + vhost, "{'password': 'secret', 'tags': 'management'}");
        open("users");
        tab.filter(vhost);
        tab.pressIn(vhost, "Edit");

        tab.click("[name=noPassword]");
        confirm("Save");

        tab.shows(".filter + div tbody", "None");
        assertThat(new ManagementApiClient(server, vhost, "secret")
                        .call("GET", "whoami", "")
                        .statusCode())
                .isEqualTo(401);
        api.must("DELETE", "users/" + vhost, "");
    }

    @Test
    void aVhostIsMadeOfferedInThePickerAndDeletedByItsName() throws Exception {
        String other = vhost + "-2";
        open("vhosts");
        tab.press("New vhost");
        tab.fill("name", other + "\n");
        tab.shows("aside select", other);
        api.must("PUT", "queues/" + other + "/orders", "{'durable': true, 'arguments': {'x-delivery-delay': 3600000}}");
        api.must(
                "POST",
                "exchanges/" + other + "/amq.default/publish",
                "{'routing_key': 'orders', 'payload': 'one', 'payload_encoding': 'string', 'properties': {}}");

        tab.filter(other);
        tab.pressIn(other, "Delete");
        tab.shows("dialog", "1 queue, 1 message,");
        tab.fill("name", vhost + "\n");
        tab.shows("dialog .problem", "That is not");
        tab.fill("name", other + "\n");

        soon(() -> assertThat(tab.text("aside select")).doesNotContain(other));
    }

    @Test
    void anAdministratorSetsALimitAndLiftsIt() throws Exception {
        api.must("PUT", "users/u" + vhost, "{'limits': {'max-publish-rate': 5}}");
        open("limits");
        tab.filter("u" + vhost);
        tab.hasCount("tbody tr", 3);

        tab.pressIn("max-publish-rate", "Edit");
        tab.fill("value", "\n");
        tab.shows(".notice", "Saved max-publish-rate");
        tab.press("Limit a user");
        tab.fill("name", "u" + vhost);
        tab.fill("value", "77\n");

        tab.shows("tbody", "77");
        assertThat(api.json("user-limits/u" + vhost).at("/0/value")).hasToString("{\"max-connections\":77}");
        api.must("DELETE", "users/u" + vhost, "");
    }

    @Test
    void theAuditPageShowsWhoDidWhatAsText() throws Exception {
        api.must("PUT", "users/" + vhost, "{'tags': ['%s']}".formatted(MARKUP));
        api.must("DELETE", "users/" + vhost, "");
        open("audit");
        tab.filter(vhost);

        tab.shows("main table", "user.tags.set", MARKUP, "user.deleted", "guest", "Done");
    }
}
