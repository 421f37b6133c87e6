#ifndef PQSIGN_COMMON_YAML_DOCUMENTS_H_
#define PQSIGN_COMMON_YAML_DOCUMENTS_H_

#include <string>
#include <vector>

#include "yaml-cpp/yaml.h"

namespace pqsign {

// Use it in place of YAML::LoadAll, which in yaml-cpp 0.8 takes a stray comma
// for an empty document, again and again until memory runs out. Throws
// YAML::ParserException.
std::vector<YAML::Node> LoadYamlDocuments(const std::string& text);

}  // namespace pqsign

#endif  // PQSIGN_COMMON_YAML_DOCUMENTS_H_
