#include "client/tls_files.h"

#include <openssl/bio.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "client/files.h"
#include "common/paths.h"
#include "common/status_macros.h"
#include "formats/pem.h"

namespace pqsign {
namespace {

absl::StatusOr<std::string> CleanCertificates(ByteView file) {
  PQSIGN_ASSIGN_OR_RETURN(const std::vector<PemBlock> blocks,
                          DecodeBlocks(file));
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
  PQSIGN_ASSIGN_OR_RETURN(
      const PemBlock block,
      DecodeOneBlock(file,
                     {kPrivateKeyLabel, "EC PRIVATE KEY", "RSA PRIVATE KEY"}));
  return EncodePem(block.label, block.der);
}

std::string PathOf(const ConnectionOptions& options, const std::string& chosen,
                   std::string_view usual_name) {
  if (!chosen.empty()) return chosen;
  return std::filesystem::path(options.tls_dir) / usual_name;
}

absl::StatusOr<std::string> Read(
    const std::string& path, absl::StatusOr<std::string> (*clean)(ByteView)) {
  PQSIGN_ASSIGN_OR_RETURN(
      const WipedBytes file, ReadSmallFile(path),
      _ << "HOST:PORT needs mutual TLS, with files such as `pqsign tls init` "
           "makes");
  PQSIGN_ASSIGN_OR_RETURN(std::string pem, clean(file), AboutFile(path, _));
  return pem;
}

bssl::UniquePtr<BIO> Reader(const std::string& pem) {
  return bssl::UniquePtr<BIO>(BIO_new_mem_buf(pem.c_str(), -1));
}

// gRPC notices this only when it connects, and does not give the cause. A key
// that BoringSSL cannot read, such as an ML-DSA one, is left to gRPC.
bool KeyIsAnothers(const TlsFiles& files) {
  const bssl::UniquePtr<X509> leaf(PEM_read_bio_X509(
      Reader(files.certificate_chain).get(), nullptr, nullptr, nullptr));
  const bssl::UniquePtr<EVP_PKEY> key(PEM_read_bio_PrivateKey(
      Reader(files.private_key).get(), nullptr, nullptr, nullptr));
  return leaf && key && !X509_check_private_key(leaf.get(), key.get());
}

}  // namespace

absl::StatusOr<TlsFiles> ReadTlsFiles(const ConnectionOptions& options) {
  const std::string ca = PathOf(options, options.tls_ca, kTlsCaFile);
  const std::string cert =
      PathOf(options, options.tls_cert, kTlsClientCertFile);
  const std::string key = PathOf(options, options.tls_key, kTlsClientKeyFile);
  TlsFiles files;
  PQSIGN_ASSIGN_OR_RETURN(files.ca, Read(ca, CleanCertificates));
  PQSIGN_ASSIGN_OR_RETURN(files.certificate_chain,
                          Read(cert, CleanCertificates));
  PQSIGN_ASSIGN_OR_RETURN(files.private_key, Read(key, CleanPrivateKey));
  if (KeyIsAnothers(files)) {
    return absl::InvalidArgumentError(
        absl::StrCat(key, " is not the key of ", cert));
  }
  return files;
}

}  // namespace pqsign
