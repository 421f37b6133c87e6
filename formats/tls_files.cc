#include "formats/tls_files.h"

#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"
#include "formats/pem.h"

namespace pqsign {
namespace {

// These two give the tidy PEM that gRPC needs, however the file was saved.
absl::StatusOr<std::string> CleanCertificates(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<PemBlock> blocks, DecodeBlocks(file));
  std::string pem;
  for (const PemBlock& block : blocks) {
    if (block.label == kCertificateLabel) {
      pem += EncodePem(block.label, block.der);
    }
  }
  if (pem.empty()) {
    return absl::InvalidArgumentError("the file holds no certificate");
  }
  return pem;
}

absl::StatusOr<std::string> CleanPrivateKey(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(
      const PemBlock block,
      DecodeOneBlock(file,
                     {kPrivateKeyLabel, "EC PRIVATE KEY", "RSA PRIVATE KEY"}));
  return EncodePem(block.label, block.der);
}

absl::StatusOr<std::string> Read(const std::string& path,
                                 absl::StatusOr<std::string> (*clean)(ByteView),
                                 std::string_view advice) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path),
                        _ << advice);
  ABSL_ASSIGN_OR_RETURN(std::string pem, clean(file), AboutFile(path, _));
  return pem;
}

bssl::UniquePtr<BIO> Reader(const std::string& pem) {
  return bssl::UniquePtr<BIO>(BIO_new_mem_buf(pem.c_str(), -1));
}

// gRPC would take such a pair, and then fail every handshake without giving the
// cause. A key that BoringSSL cannot read, such as an ML-DSA one, is left to
// it.
bool KeyIsAnothers(const std::string& chain, const std::string& private_key) {
  const bssl::UniquePtr<X509> leaf(
      PEM_read_bio_X509(Reader(chain).get(), nullptr, nullptr, nullptr));
  const bssl::UniquePtr<EVP_PKEY> key(PEM_read_bio_PrivateKey(
      Reader(private_key).get(), nullptr, nullptr, nullptr));
  const bool differ =
      leaf && key && !X509_check_private_key(leaf.get(), key.get());
  ERR_clear_error();
  return differ;
}

}  // namespace

absl::Status LoadTlsFiles(const TlsFiles& files, std::string_view advice,
                          TlsProvider::element_type& provider) {
  ABSL_ASSIGN_OR_RETURN(const std::string ca,
                        Read(files.ca, CleanCertificates, advice));
  std::vector<grpc::experimental::IdentityKeyOrSignerCertPair> identity;
  if (!files.cert.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string chain,
                          Read(files.cert, CleanCertificates, advice));
    ABSL_ASSIGN_OR_RETURN(const std::string key,
                          Read(files.key, CleanPrivateKey, advice));
    if (KeyIsAnothers(chain, key)) {
      return absl::InvalidArgumentError(
          absl::StrCat(files.key, " is not the key of ", files.cert));
    }
    identity.push_back({key, chain});
  }
  const auto fill = [&](TlsProvider::element_type& target) {
    absl::Status status = target.UpdateRoot(ca);
    if (!identity.empty())
      status.Update(target.UpdateIdentityKeyCertPair(identity));
    status.Update(target.ValidateCredentials());
    return status;
  };

  // gRPC checks credentials only once it has taken them, so try them first.
  TlsProvider::element_type trial;
  ABSL_RETURN_IF_ERROR(fill(trial)).SetPrepend()
      << "cannot use " << files.ca
      << (identity.empty() ? ""
                           : absl::StrCat(", ", files.cert, " and ", files.key))
      << " for TLS: ";
  return fill(provider);
}

}  // namespace pqsign
