// One version of a key, as a public and a private PKCS #11 object.

#ifndef PQSIGN_CLIENT_PKCS11_KEY_OBJECT_H_
#define PQSIGN_CLIENT_PKCS11_KEY_OBJECT_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {

using Template = std::span<const CK_ATTRIBUTE>;

inline std::string_view View(const void* bytes, CK_ULONG size) {
  return {static_cast<const char*>(bytes), size};
}

// The value of the first attribute of that type.
std::optional<std::string_view> Lookup(Template attributes,
                                       CK_ATTRIBUTE_TYPE type);

// As the value of an attribute.
std::string Number(CK_ULONG number);

// NAME for version 1, and NAME@N for a later one, so that rotation never
// changes what a label stands for.
std::string LabelOf(const KeyFacts& key);

// Gives only the name and the version.
std::optional<KeyFacts> ParseLabel(std::string_view label);

struct Key {
  KeyFacts facts;
  std::string public_key_info;
};

struct KeyObject {
  std::shared_ptr<const Key> key;
  bool is_private = false;

  // Nothing if it lacks that attribute, or keeps it secret.
  std::optional<std::string> Attribute(CK_ATTRIBUTE_TYPE type) const;
  bool IsSecret(CK_ATTRIBUTE_TYPE type) const;
  bool Matches(Template attributes) const;
};

// Reads the templates of C_GenerateKeyPair into `facts`. Fails unless the new
// objects would have every value that they ask for.
CK_RV ReadKeyPairTemplates(Template public_key, Template private_key,
                           KeyFacts& facts);

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_KEY_OBJECT_H_
