package io.quayside.bridge.spec;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A file of certificates, of a private key in any of the usual three forms, or of both. */
public record PemFile(Path path, String text) {
    public static PemFile read(Path path) throws IOException {
        if (!Files.isReadable(path) || Files.isDirectory(path)) {
            throw new IOException("cannot read the PEM file " + path);
        }
        try (Reader in = new UnicodeReader(Files.newInputStream(path))) {
            StringWriter text = new StringWriter();
            in.transferTo(text);
            return new PemFile(path, text.toString());
        } catch (CharacterCodingException e) {
            throw new IOException(path + " is not PEM, which is text that starts with -----BEGIN", e);
        }
    }

    public List<X509Certificate> certificates() throws IOException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Object part : parts()) {
            if (part instanceof X509CertificateHolder certificate) {
                try {
                    certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
                } catch (CertificateException e) {
                    throw new IOException(path + " has a certificate that cannot be used: " + e.getMessage(), e);
                }
            }
        }
        if (certificates.isEmpty()) {
            throw new IOException(path + " has no -----BEGIN CERTIFICATE----- line");
        }
        return certificates;
    }

    /** For a client that trusts these certificates and no others. */
    public SSLContext trusted() throws IOException {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (X509Certificate each : certificates()) {
                store.setCertificateEntry("authority " + store.size(), each);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    public PrivateKey privateKey() throws IOException {
        JcaPEMKeyConverter converter =
                new JcaPEMKeyConverter().setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC");
        for (Object part : parts()) {
            if (part instanceof PrivateKeyInfo key) {
                return converter.getPrivateKey(key);
            } else if (part instanceof PEMKeyPair pair) {
                return converter.getPrivateKey(pair.getPrivateKeyInfo());
            } else if (part instanceof PEMEncryptedKeyPair || part instanceof PKCS8EncryptedPrivateKeyInfo) {
                throw new IOException("the key in " + path + " has a passphrase; 'openssl pkey' writes a copy without");
            }
        }
        throw new IOException(path + " has no -----BEGIN PRIVATE KEY----- line");
    }

    private List<Object> parts() throws IOException {
        List<Object> parts = new ArrayList<>();
        String unindented = text.lines().map(String::strip).collect(Collectors.joining("\n"));
        try (PEMParser parser = new PEMParser(new StringReader(unindented))) {
            for (Object part = parser.readObject(); part != null; part = parser.readObject()) {
                parts.add(part);
            }
            return parts;
        } catch (IOException | RuntimeException e) {
            throw new IOException(path + " is damaged or cut short", e);
        }
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
