// Checks what pqsign made in each folder that it is given, and answers with a request and
// signatures of its own. test_bouncy_castle.py names the files.

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Security;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.cms.CMSProcessableByteArray;
import org.bouncycastle.cms.CMSSignedData;
import org.bouncycastle.cms.CMSSignedDataGenerator;
import org.bouncycastle.cms.jcajce.JcaSignerInfoGeneratorBuilder;
import org.bouncycastle.cms.jcajce.JcaSimpleSignerInfoVerifierBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;
import org.bouncycastle.operator.jcajce.JcaDigestCalculatorProviderBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;

class BouncyCastle {
  public static void main(String[] folders) throws Exception {
    Security.insertProviderAt(new BouncyCastleProvider(), 1);
    for (String name : folders) {
      Path folder = Path.of(name);
      check(folder);
      answer(folder);
      System.out.println(folder.getFileName());
    }
  }

  static void require(boolean holds, String what) {
    if (!holds) throw new AssertionError(what);
  }

  static X509Certificate certificate(Path file) throws Exception {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509").generateCertificate(Files.newInputStream(file));
  }

  static void check(Path folder) throws Exception {
    X509Certificate root = certificate(folder.resolve("root.pem"));
    X509Certificate leaf = certificate(folder.resolve("leaf.pem"));
    root.verify(root.getPublicKey());
    leaf.verify(root.getPublicKey());
    var byLeaf = new JcaContentVerifierProviderBuilder().build(leaf.getPublicKey());
    require(!new X509CertificateHolder(leaf.getEncoded()).isSignatureValid(byLeaf), "wrong key");

    var request = new PKCS10CertificationRequest(Files.readAllBytes(folder.resolve("leaf.csr")));
    require(request.isSignatureValid(byLeaf), "request");

    var crlFile = Files.newInputStream(folder.resolve("root.crl"));
    var crl = (X509CRL) CertificateFactory.getInstance("X.509").generateCRL(crlFile);
    crl.verify(root.getPublicKey());
    require(crl.isRevoked(leaf) && !crl.isRevoked(root), "CRL");

    var cms = new CMSSignedData(content(folder), Files.readAllBytes(folder.resolve("file.cms")));
    var signer = cms.getSignerInfos().iterator().next();
    require(signer.verify(new JcaSimpleSignerInfoVerifierBuilder().build(leaf)), "CMS");
  }

  static CMSProcessableByteArray content(Path folder) throws Exception {
    return new CMSProcessableByteArray(Files.readAllBytes(folder.resolve("file")));
  }

  static void answer(Path folder) throws Exception {
    String algorithm = folder.getFileName().toString();
    KeyPair key = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    var signers = new JcaContentSignerBuilder(algorithm);
    X500Name name = new X500Name("CN=Bouncy Castle");
    var request = new JcaPKCS10CertificationRequestBuilder(name, key.getPublic());
    Files.write(folder.resolve("bc.csr"), request.build(signers.build(key.getPrivate())).getEncoded());

    Date end = new Date(System.currentTimeMillis() + 86_400_000);
    X509CertificateHolder own =
        new JcaX509v3CertificateBuilder(
                name, java.math.BigInteger.ONE, new Date(0), end, name, key.getPublic())
            .build(signers.build(key.getPrivate()));
    Files.write(folder.resolve("bc.der"), own.getEncoded());

    for (boolean direct : new boolean[] {false, true}) {
      ContentSigner signer = signers.build(key.getPrivate());
      var generator = new CMSSignedDataGenerator();
      generator.addSignerInfoGenerator(
          new JcaSignerInfoGeneratorBuilder(new JcaDigestCalculatorProviderBuilder().build())
              .setDirectSignature(direct)
              .build(signer, own));
      generator.addCertificate(own);
      Files.write(
          folder.resolve(direct ? "direct.cms" : "bc.cms"),
          generator.generate(content(folder)).getEncoded());
    }
  }
}
