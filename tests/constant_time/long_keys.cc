// Writes the long form of one private key for each scheme.

#include <iostream>
#include <string>

#include "core/internal/schemes.h"
#include "core/testing/reference.h"

int main() {
  for (const auto name : pqsign::internal::AllSchemes::Map(
           []<class S>(S /*scheme*/) { return S::kName; })) {
    std::cout << pqsign::reference::Scheme(name)
                     .GenerateKey(std::string(32, 'k'))
                     .private_key;
  }
}
