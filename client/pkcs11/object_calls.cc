// Finding, reading and generating keys.

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "client/pkcs11/calls.h"
#include "client/pkcs11/exchange.h"
#include "client/pkcs11/key_object.h"
#include "client/pkcs11/token.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {
namespace {

bool IsTemplate(const CK_ATTRIBUTE* attributes, CK_ULONG count) {
  return IsBuffer(attributes, count) &&
         std::ranges::all_of(Template(attributes, count), [](const auto& one) {
           return IsBuffer(one.pValue, one.ulValueLen);
         });
}

// The narrowest request that covers `wanted`, or none if no key can match.
std::optional<Request> SearchFor(Template wanted) {
  const auto kind = Lookup(wanted, CKA_CLASS);
  if (kind && kind != Number(CKO_PUBLIC_KEY) &&
      kind != Number(CKO_PRIVATE_KEY)) {
    return std::nullopt;
  }
  auto label = Lookup(wanted, CKA_LABEL);
  if (!label) label = Lookup(wanted, CKA_ID);
  if (!label) return Request{.verb = Verb::kFindAll};
  const std::optional<KeyFacts> key = ParseLabel(*label);
  if (!key) return std::nullopt;
  return Request{.verb = Verb::kFind, .key = *key};
}

CK_RV FindObjectsInit(Session& session, const CK_ATTRIBUTE* attributes,
                      CK_ULONG count) {
  if (!IsTemplate(attributes, count)) return CKR_ARGUMENTS_BAD;
  if (session.found) return CKR_OPERATION_ACTIVE;
  const Template wanted(attributes, count);
  std::vector<CK_OBJECT_HANDLE> found;
  if (const std::optional<Request> request = SearchFor(wanted)) {
    Exchange::Answer answer = Exchange(*request).Finish();
    if (answer.result != CKR_OK) return answer.result;
    for (Key& listed : answer.keys) {
      const auto key = std::make_shared<const Key>(std::move(listed));
      if (KeyObject{key, /*is_private=*/true}.Matches(wanted)) {
        found.push_back(TheToken().Remember(key).private_key);
      }
      if (KeyObject{key, /*is_private=*/false}.Matches(wanted)) {
        found.push_back(TheToken().Remember(key).public_key);
      }
    }
  }
  session.found.emplace(found.rbegin(), found.rend());
  return CKR_OK;
}

CK_RV FindObjects(Session& session, CK_OBJECT_HANDLE* handles, CK_ULONG room,
                  CK_ULONG* count) {
  if (!IsBuffer(handles, room) || count == nullptr) return CKR_ARGUMENTS_BAD;
  if (!session.found) return CKR_OPERATION_NOT_INITIALIZED;
  *count = std::min(room, session.found->size());
  std::copy_n(session.found->rbegin(), *count, handles);
  session.found->resize(session.found->size() - *count);
  return CKR_OK;
}

CK_RV FindObjectsFinal(Session& session) {
  return std::exchange(session.found, std::nullopt)
             ? CKR_OK
             : CKR_OPERATION_NOT_INITIALIZED;
}

CK_RV ReadAttribute(const KeyObject& object, CK_ATTRIBUTE& attribute) {
  if (object.IsSecret(attribute.type)) return CKR_ATTRIBUTE_SENSITIVE;
  const std::optional<std::string> value = object.Attribute(attribute.type);
  if (!value) return CKR_ATTRIBUTE_TYPE_INVALID;
  return CopyOut<char>(*value, static_cast<char*>(attribute.pValue),
                       &attribute.ulValueLen);
}

CK_RV GetAttributeValue(const Session&, CK_OBJECT_HANDLE handle,
                        CK_ATTRIBUTE* attributes, CK_ULONG count) {
  if (!IsBuffer(attributes, count)) return CKR_ARGUMENTS_BAD;
  const std::optional<KeyObject> object = TheToken().FindObject(handle);
  if (!object) return CKR_OBJECT_HANDLE_INVALID;
  CK_RV result = CKR_OK;
  for (CK_ATTRIBUTE& attribute : std::span(attributes, count)) {
    if (const CK_RV error = ReadAttribute(*object, attribute)) {
      attribute.ulValueLen = CK_UNAVAILABLE_INFORMATION;
      result = error;
    }
  }
  return result;
}

CK_RV GenerateKeyPair(const Session& session, const CK_MECHANISM* mechanism,
                      const CK_ATTRIBUTE* public_template,
                      CK_ULONG public_count,
                      const CK_ATTRIBUTE* private_template,
                      CK_ULONG private_count, CK_OBJECT_HANDLE* public_key,
                      CK_OBJECT_HANDLE* private_key) {
  if (mechanism == nullptr || public_key == nullptr || private_key == nullptr ||
      !IsTemplate(public_template, public_count) ||
      !IsTemplate(private_template, private_count)) {
    return CKR_ARGUMENTS_BAD;
  }
  if (mechanism->mechanism != CKM_ML_DSA_KEY_PAIR_GEN) {
    return CKR_MECHANISM_INVALID;
  }
  if (mechanism->ulParameterLen != 0) return CKR_MECHANISM_PARAM_INVALID;
  if ((session.flags & CKF_RW_SESSION) == 0) return CKR_SESSION_READ_ONLY;
  Request request = {.verb = Verb::kGenerate};
  if (const CK_RV error = ReadKeyPairTemplates(
          {public_template, public_count}, {private_template, private_count},
          request.key)) {
    return error;
  }
  Exchange::Answer answer = Exchange(request).Finish();
  if (answer.result != CKR_OK) return answer.result;
  const Token::Handles handles = TheToken().Remember(
      std::make_shared<const Key>(std::move(answer.keys.at(0))));
  *public_key = handles.public_key;
  *private_key = handles.private_key;
  return CKR_OK;
}

}  // namespace

void AddObjectCalls(FunctionList& list) {
  list.C_FindObjectsInit = SessionCall<FindObjectsInit>();
  list.C_FindObjects = SessionCall<FindObjects>();
  list.C_FindObjectsFinal = SessionCall<FindObjectsFinal>();
  list.C_GetAttributeValue = SessionCall<GetAttributeValue>();
  list.C_GenerateKeyPair = SessionCall<GenerateKeyPair>();
}

}  // namespace pqsign::pkcs11
