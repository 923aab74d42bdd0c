package io.quayside.interop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.bridge.tls.PemFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.util.io.pem.PemObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The jar holds only parts of Ratis's bundled libraries and of Bouncy Castle. These tests check that the parts suffice. */
class JarContentsTest {
    private static final Path JAR = Path.of(System.getProperty("quayside.jar"));
    private static final Pattern FILTERED_CLASS =
            Pattern.compile("org/(apache/ratis|bouncycastle)/[\\w/]+/[A-Z][\\w$]*");

    /** Configures Ratis's own gRPC and Netty transports, which the cluster does not use. */
    private static final String UNUSED_CLASS = "org/apache/ratis/security/TlsConf";

    @Test
    void everyClassThatTheServerCanReachIsInTheJar() throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            // Ratis loads its server's classes by name, so no reference leads to them.
            Deque<String> pending = jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.matches("(io/quayside|org/apache/ratis/server)/.*\\.class"))
                    .collect(Collectors.toCollection(ArrayDeque::new));
            Set<String> reached = new HashSet<>(pending);
            List<String> missing = new ArrayList<>();
            while (!pending.isEmpty()) {
                String user = pending.remove();
                for (String used : filteredClassesNamedBy(jar, user)) {
                    if (jar.getEntry(used) == null) {
                        missing.add(used + ", used by " + user);
                    } else if (reached.add(used)) {
                        pending.add(used);
                    }
                }
            }

            assertThat(missing).isEmpty();
            assertThat(reached).anyMatch(name -> name.contains("/protobuf/")).anyMatch(name -> name.contains("/asn1/"));
        }
    }

    /** A class file's constant pool spells out the name of every class that it refers to. */
    private static List<String> filteredClassesNamedBy(ZipFile jar, String classFile) throws IOException {
        try (InputStream in = jar.getInputStream(jar.getEntry(classFile))) {
            return FILTERED_CLASS
                    .matcher(new String(in.readAllBytes(), ISO_8859_1))
                    .results()
                    .map(name -> name.group() + ".class")
                    .filter(name -> !name.startsWith(UNUSED_CLASS))
                    .toList();
        }
    }

    @Test
    void theJarHoldsNoGrpcNoNativeTlsAndNoSecondCryptographyProvider() throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            assertThat(jar.stream().map(ZipEntry::getName))
                    .noneMatch(name -> name.matches(".*(/io/grpc/|_tcnative_|/BouncyCastleProvider\\.class).*"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "RSA,     SHA256withRSA,   PRIVATE KEY",
        "RSA,     SHA256withRSA,   RSA PRIVATE KEY",
        "EC,      SHA256withECDSA, PRIVATE KEY",
        "EC,      SHA256withECDSA, EC PRIVATE KEY",
        "DSA,     SHA256withDSA,   DSA PRIVATE KEY",
        "Ed25519, Ed25519,         PRIVATE KEY"
    })
    void theJarReadsAPrivateKeyInEachFormat(String algorithm, String signing, String label, @TempDir Path directory)
            throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        Path file = Files.writeString(directory.resolve("key.pem"), pem(keys.getPrivate(), label));
        assertThat(file).content().startsWith("-----BEGIN " + label + "-----");

        Signature signature = Signature.getInstance(signing);
        signature.initSign(readWithOnlyTheJar(file));
        byte[] signed = signature.sign();

        signature.initVerify(keys.getPublic());
        assertThat(signature.verify(signed)).isTrue();
    }

    private static String pem(PrivateKey key, String label) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter out = new JcaPEMWriter(text)) {
            out.writeObject(
                    switch (label) {
                        case "PRIVATE KEY" -> new JcaPKCS8Generator(key, null);
                        case "EC PRIVATE KEY" ->
                            new PemObject(label, sec1((java.security.interfaces.ECPrivateKey) key));
                        default -> key;
                    });
        }
        return text.toString();
    }

    /** With the curve inside the key, as OpenSSL writes it. The JDK's encoding names the curve only in the wrapper. */
    private static byte[] sec1(java.security.interfaces.ECPrivateKey key) throws IOException {
        PrivateKeyInfo wrapper = PrivateKeyInfo.getInstance(key.getEncoded());
        return new ECPrivateKey(
                        key.getParams().getOrder().bitLength(),
                        key.getS(),
                        wrapper.getPrivateKeyAlgorithm().getParameters())
                .getEncoded();
    }

    private static PrivateKey readWithOnlyTheJar(Path file) throws Exception {
        try (URLClassLoader jar =
                new URLClassLoader(new URL[] {JAR.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = jar.loadClass(PemFile.class.getName());
            return (PrivateKey) type.getMethod("privateKey")
                    .invoke(type.getMethod("read", Path.class).invoke(null, file));
        }
    }
}
