#include "client/pkcs11/key_object.h"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace pqsign::pkcs11 {
namespace {

std::string Flag(bool set) { return {static_cast<char>(set)}; }

std::optional<std::string> PublicAttribute(const Key& key,
                                           CK_ATTRIBUTE_TYPE type) {
  const std::string& info = key.public_key_info;
  switch (type) {
    case CKA_CLASS:
      return Number(CKO_PUBLIC_KEY);
    case CKA_VALUE:
      return info.substr(info.size() - key.facts.public_key_size);
    case CKA_VERIFY:
      return Flag(true);
    case CKA_PRIVATE:
    case CKA_ENCRYPT:
    case CKA_ENCAPSULATE:
    case CKA_VERIFY_RECOVER:
    case CKA_WRAP:
    case CKA_TRUSTED:
      return Flag(false);
    default:
      return std::nullopt;
  }
}

std::optional<std::string> PrivateAttribute(const Key& key,
                                            CK_ATTRIBUTE_TYPE type) {
  switch (type) {
    case CKA_CLASS:
      return Number(CKO_PRIVATE_KEY);
    case CKA_PRIVATE:
    case CKA_SIGN:
    case CKA_SENSITIVE:
      return Flag(true);
    case CKA_ALWAYS_SENSITIVE:
    case CKA_NEVER_EXTRACTABLE:
      return Flag(!key.facts.imported);
    case CKA_EXTRACTABLE:
    case CKA_DECRYPT:
    case CKA_DECAPSULATE:
    case CKA_SIGN_RECOVER:
    case CKA_UNWRAP:
    case CKA_WRAP_WITH_TRUSTED:
    case CKA_ALWAYS_AUTHENTICATE:
      return Flag(false);
    default:
      return std::nullopt;
  }
}

CK_RV CheckWillHave(const KeyObject& object, Template wanted) {
  for (const CK_ATTRIBUTE& attribute : wanted) {
    const auto actual = object.Attribute(attribute.type);
    if (!actual) return CKR_ATTRIBUTE_TYPE_INVALID;
    const std::string_view value = View(attribute.pValue, attribute.ulValueLen);
    // These two are empty by default, so that states no wish.
    if (value.empty() &&
        (attribute.type == CKA_ID || attribute.type == CKA_LABEL)) {
      continue;
    }
    if (value != *actual) return CKR_ATTRIBUTE_VALUE_INVALID;
  }
  return CKR_OK;
}

}  // namespace

std::optional<std::string_view> Lookup(Template attributes,
                                       CK_ATTRIBUTE_TYPE type) {
  const auto found = std::ranges::find(attributes, type, &CK_ATTRIBUTE::type);
  if (found == attributes.end()) return std::nullopt;
  return View(found->pValue, found->ulValueLen);
}

std::string Number(CK_ULONG number) {
  return std::string(View(&number, sizeof(number)));
}

std::string LabelOf(const KeyFacts& key) {
  const std::string name(key.name.view());
  return key.version == 1 ? name : name + '@' + std::to_string(key.version);
}

std::optional<KeyFacts> ParseLabel(std::string_view label) {
  KeyFacts key;
  key.version = 1;
  const size_t at = label.find('@');
  if (at != std::string_view::npos) {
    std::from_chars(&label[at] + 1, &label.back() + 1, key.version);
  }
  if (!key.name.Set(label.substr(0, at)) || key.version == 0 ||
      LabelOf(key) != label) {
    return std::nullopt;
  }
  return key;
}

std::optional<std::string> KeyObject::Attribute(CK_ATTRIBUTE_TYPE type) const {
  const KeyFacts& facts = key->facts;
  switch (type) {
    case CKA_LABEL:
    case CKA_ID:
      return LabelOf(facts);
    case CKA_UNIQUE_ID:
      return (is_private ? "private:" : "public:") + LabelOf(facts);
    case CKA_KEY_TYPE:
      return Number(CKK_ML_DSA);
    case CKA_PARAMETER_SET:
      return Number(facts.parameter_set);
    case CKA_PUBLIC_KEY_INFO:
      return key->public_key_info;
    case CKA_ALLOWED_MECHANISMS:
      return Number(CKM_ML_DSA);
    case CKA_KEY_GEN_MECHANISM:
      return Number(facts.imported ? CK_UNAVAILABLE_INFORMATION
                                   : CKM_ML_DSA_KEY_PAIR_GEN);
    case CKA_LOCAL:
      return Flag(!facts.imported);
    case CKA_TOKEN:
      return Flag(true);
    case CKA_MODIFIABLE:
    case CKA_COPYABLE:
    case CKA_DESTROYABLE:
    case CKA_DERIVE:
      return Flag(false);
    case CKA_SUBJECT:
    case CKA_START_DATE:
    case CKA_END_DATE:
      return "";
    default:
      return is_private ? PrivateAttribute(*key, type)
                        : PublicAttribute(*key, type);
  }
}

bool KeyObject::IsSecret(CK_ATTRIBUTE_TYPE type) const {
  return is_private && (type == CKA_VALUE || type == CKA_SEED);
}

bool KeyObject::Matches(Template attributes) const {
  return std::ranges::all_of(attributes, [this](const CK_ATTRIBUTE& wanted) {
    return Attribute(wanted.type) == View(wanted.pValue, wanted.ulValueLen);
  });
}

CK_RV ReadKeyPairTemplates(Template public_key, Template private_key,
                           KeyFacts& facts) {
  std::string_view label = Lookup(private_key, CKA_LABEL).value_or("");
  if (label.empty()) label = Lookup(public_key, CKA_LABEL).value_or("");
  const auto set = Lookup(public_key, CKA_PARAMETER_SET);
  // Without CKA_TOKEN, the caller expects the key to go with the session.
  if (label.empty() || !set || !Lookup(private_key, CKA_TOKEN)) {
    return CKR_TEMPLATE_INCOMPLETE;
  }
  if (!facts.name.Set(label) || set->size() != sizeof(facts.parameter_set)) {
    return CKR_ATTRIBUTE_VALUE_INVALID;
  }
  std::memcpy(&facts.parameter_set, set->data(), set->size());
  facts.version = 1;
  const auto key = std::make_shared<const Key>(Key{facts, ""});
  const CK_RV result = CheckWillHave({key, false}, public_key);
  return result != CKR_OK ? result : CheckWillHave({key, true}, private_key);
}

}  // namespace pqsign::pkcs11
