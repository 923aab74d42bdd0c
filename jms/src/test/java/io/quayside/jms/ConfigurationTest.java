package io.quayside.jms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.jms.destination.QuaysideQueue;
import io.quayside.jms.destination.QuaysideTopic;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.Properties;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.Referenceable;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("BanJNDI") // The context under test holds only what its properties name.
class ConfigurationTest {
    /** Reads the file as JNDI does. */
    private static Context context(String file, Charset savedAs) throws Exception {
        Properties properties = new Properties();
        properties.load(new ByteArrayInputStream(file.getBytes(savedAs)));
        properties.put(Context.INITIAL_CONTEXT_FACTORY, QuaysideInitialContextFactory.class.getName());
        return new InitialContext(properties);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "ISO-8859-1"})
    void jndiPropertiesMeanWhatTheyLookLike(String charset) throws Exception {
        String mark = charset.equals("UTF-8") ? "\uFEFF" : "";
        Context context = context(
                mark + "queue.jms/Bücher = bücher \r\ntopic.news=news\t\r\nconnectionfactory.second = amqp://b:1 \r\n",
                Charset.forName(charset));

        assertThat(context.lookup("jms/Bücher")).isEqualTo(new QuaysideQueue("bücher"));
        assertThat(((Context) context.lookup("java:comp/env")).lookup("jms/Bücher"))
                .isEqualTo(new QuaysideQueue("bücher"));
        assertThat(context.lookup("news")).isEqualTo(new QuaysideTopic("news"));
        assertThat(context.lookup("dynamicQueues/a.b")).isEqualTo(new QuaysideQueue("a.b"));
        assertThat(((QuaysideConnectionFactory) context.lookup("second")).getUrl())
                .isEqualTo("amqp://b:1");
        assertThatThrownBy(() -> context.lookup("jms/Other"))
                .isInstanceOf(NameNotFoundException.class)
                .hasMessageContaining("jms/Bücher");
    }

    @Test
    void aMistakeInJndiPropertiesNamesItsKey() {
        assertThatThrownBy(() -> context("connectionfactory.old = tcp://host:61616", UTF_8))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("connectionfactory.old: the URL is not like");
    }

    @Test
    void administeredObjectsCanBeStoredAsReferences() throws Exception {
        QuaysideConnectionFactory factory = new QuaysideConnectionFactory("amqp://a,[::1]:5/x%2Fy?prefetch=0");
        factory.setUser("app");
        factory.setPassword("secret");

        for (Referenceable original : new Referenceable[] {factory, new QuaysideQueue("q"), new QuaysideTopic("t")}) {
            assertThat(NamingManager.getObjectInstance(original.getReference(), null, null, null))
                    .usingRecursiveComparison()
                    .isEqualTo(original);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "host:5672                        | the URL is not like",
                "amqp://u:hid/den@host            | must be percent-encoded",
                "amqp://u:hidden%@host            | must be written %25",
                "amqp://host:99999                | port out of range",
                "amqp://u:hidden@host?jms.clientID=a | unknown option 'jms.clientID'",
                "amqp://host?prefetch=-1          | prefetch is '-1'",
                "amqp://host?timeout=5s           | timeout is '5s'",
                "amqp://host?timeout=1&timeout=2  | given twice",
                "amqp://host?trustStore=a         | needs amqps://",
                "amqp://host?trustedClasses=a.*.B | trustedClasses has 'a.*.B'"
            })
    void aMistakeInAUrlIsNamedWithoutItsPassword(String url, String why) {
        assertThatThrownBy(() -> new QuaysideConnectionFactory(url))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(why)
                .hasMessageNotContaining("hid");
    }
}
