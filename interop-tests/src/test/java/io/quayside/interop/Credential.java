package io.quayside.interop;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key, and its certificate for 127.0.0.1, which lasts a week. */
record Credential(KeyPair keys, X509Certificate certificate) {
    static final String PASSWORD = "secret";

    static Credential authority() throws Exception {
        return make("CN=authority", "EC", null);
    }

    Credential issue(String subject, String algorithm) throws Exception {
        return make(subject, algorithm, this);
    }

    @SuppressWarnings("JavaUtilDate")
    private static Credential make(String subject, String algorithm, Credential issuer) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        X500Principal name = new X500Principal(subject);
        var signed = new JcaX509v3CertificateBuilder(
                        issuer == null ? name : issuer.certificate.getSubjectX500Principal(),
                        BigInteger.valueOf(System.nanoTime()).abs(),
                        Date.from(Instant.now().minusSeconds(60)),
                        Date.from(Instant.now().plus(Duration.ofDays(7))),
                        name,
                        keys.getPublic())
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(issuer == null))
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.iPAddress, Endpoints.HOST)))
                .build(new JcaContentSignerBuilder("SHA256withECDSA")
                        .build((issuer == null ? keys : issuer.keys).getPrivate()));
        return new Credential(keys, new JcaX509CertificateConverter().getCertificate(signed));
    }

    String certificatePem() throws IOException {
        return pem(certificate);
    }

    /** An RSA key is in PKCS #1, as cert-manager writes it, and others are in PKCS #8. */
    String keyPem() throws IOException {
        return pem(
                keys.getPrivate().getAlgorithm().equals("RSA")
                        ? keys.getPrivate()
                        : new JcaPKCS8Generator(keys.getPrivate(), null));
    }

    private static String pem(Object content) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter out = new JcaPEMWriter(text)) {
            out.writeObject(content);
        }
        return text.toString();
    }

    KeyStore store() throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("own", keys.getPrivate(), PASSWORD.toCharArray(), new Certificate[] {certificate});
        return store;
    }

    Path storeIn(Path directory) throws Exception {
        Path file = Files.createTempFile(directory, "store", ".p12");
        try (OutputStream out = Files.newOutputStream(file)) {
            store().store(out, PASSWORD.toCharArray());
        }
        return file;
    }

    TrustManager[] trust() throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store());
        return trust.getTrustManagers();
    }

    /** For a client that trusts this authority, and shows {@code own} unless that is null. */
    SSLContext trustedBy(Credential own) throws Exception {
        KeyManagerFactory shown = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        shown.init(own == null ? null : own.store(), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(shown.getKeyManagers(), trust(), null);
        return context;
    }
}
