#include "server/rpc/tls.h"

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "core/bytes.h"
#include "formats/pem.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "openssl/evp.h"
#include "openssl/x509.h"
#include "server/config/config.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace tls = grpc::experimental;

// The blocks whose labels end in `label`, of which there is at least one.
absl::StatusOr<std::vector<PemBlock>> ReadBlocks(
    const std::filesystem::path& path, std::string_view label) {
  PQSIGN_ASSIGN_OR_RETURN(
      const std::string file, ReadSmallFile(path),
      _.SetAppend() << ". --listen needs certificates: run `pqsign tls init`, "
                       "or give --tls-ca, --tls-cert and --tls-key");
  PQSIGN_ASSIGN_OR_RETURN(std::vector<PemBlock> blocks,
                          DecodeBlocks(AsBytes(file)),
                          _.SetPrepend() << path.string() << ": ");
  std::erase_if(blocks, [label](const PemBlock& block) {
    return !block.label.ends_with(label) ||
           block.label.starts_with("ENCRYPTED");
  });
  if (!blocks.empty()) return blocks;
  return absl::InvalidArgumentError(
      absl::StrCat(path.string(), " holds no unencrypted ", label));
}

std::string ToPem(const std::vector<PemBlock>& blocks) {
  std::string pem;
  for (const PemBlock& block : blocks) pem += EncodePem(block.label, block.der);
  return pem;
}

// gRPC would start with such a pair, and then fail every handshake. BoringSSL
// cannot read an ML-DSA key, so cannot tell for one.
bool Mismatched(ByteView cert, ByteView key) {
  const uint8_t* cert_at = cert.data();
  const uint8_t* key_at = key.data();
  const bssl::UniquePtr<X509> leaf(
      d2i_X509(nullptr, &cert_at, std::ssize(cert)));
  const bssl::UniquePtr<EVP_PKEY> pair(
      d2i_AutoPrivateKey(nullptr, &key_at, std::ssize(key)));
  return leaf && pair && !X509_check_private_key(leaf.get(), pair.get());
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadTlsCredentials(
    const TlsPaths& files) {
  PQSIGN_ASSIGN_OR_RETURN(const std::vector<PemBlock> ca,
                          ReadBlocks(files.ca, kCertificateLabel));
  PQSIGN_ASSIGN_OR_RETURN(const std::vector<PemBlock> cert,
                          ReadBlocks(files.cert, kCertificateLabel));
  PQSIGN_ASSIGN_OR_RETURN(const std::vector<PemBlock> key,
                          ReadBlocks(files.key, kPrivateKeyLabel));
  if (Mismatched(cert.front().der, key.front().der)) {
    return absl::InvalidArgumentError(absl::StrCat(
        files.key.string(), " is not the key of ", files.cert.string()));
  }

  auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  absl::Status status = provider->UpdateRoot(ToPem(ca));
  status.Update(provider->UpdateIdentityKeyCertPair(
      std::vector<tls::IdentityKeyOrSignerCertPair>{
          {ToPem(key), ToPem(cert)}}));
  status.Update(provider->ValidateCredentials());
  PQSIGN_RETURN_IF_ERROR(status).SetPrepend()
      << "cannot use " << files.ca.string() << ", " << files.cert.string()
      << " and " << files.key.string() << " for TLS: ";

  // The key exchange is left to gRPC, which prefers X25519MLKEM768.
  PQSIGN_ASSIGN_OR_RETURN(tls::TlsServerCredentialsOptions options,
                          tls::TlsServerCredentialsOptions::Create(provider));
  options.set_root_certificate_provider(provider);
  options.set_cert_request_type(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.set_min_tls_version(TLS1_3);
  return tls::TlsServerCredentials(options);
}

}  // namespace pqsign
