// libFuzzer's entry points. libFuzzer leaves flags with two hyphens to us.

#include "tests/fuzz/target.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/bytes.h"

namespace pqsign::fuzz {
namespace {

auto& Targets() {
  static std::map<std::string_view, std::vector<Parser> (*)()> targets;
  return targets;
}

std::vector<Parser> chosen;

void WriteSeeds(const std::filesystem::path& folder) {
  for (char selector = 0; const Parser& parser : chosen) {
    CHECK(!parser.seeds.empty()) << parser.name << " has no seed";
    for (int number = 0; const std::string& seed : parser.seeds) {
      const std::string name = absl::StrCat(parser.name, "-", number++);
      CHECK(parser.accepts(seed)) << "the seed " << name << " is refused";
      CHECK(std::ofstream(folder / name) << selector << seed << std::flush)
          << "cannot write in " << folder;
    }
    ++selector;
  }
}

// --target=NAME picks the target, and --seeds=FOLDER writes its seeds there.
// With no target, it lists them.
void Initialize(std::span<char*> arguments) {
  std::string_view name;
  std::string_view seeds;
  for (std::string_view argument : arguments) {
    if (absl::ConsumePrefix(&argument, "--target=")) name = argument;
    if (absl::ConsumePrefix(&argument, "--seeds=")) seeds = argument;
  }
  if (name.empty()) {
    for (const auto& target : Targets()) std::cout << target.first << "\n";
    std::exit(EXIT_SUCCESS);
  }
  QCHECK(Targets().contains(name)) << "this program has no target " << name;
  chosen = Targets()[name]();
  if (!seeds.empty()) WriteSeeds(seeds);
}

}  // namespace

Target::Target(std::string_view name, std::vector<Parser> (*parsers)()) {
  Targets()[name] = parsers;
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  Initialize({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  chosen[data[0] % chosen.size()].accepts(AsText({data + 1, size - 1}));
  return 0;
}

}  // namespace pqsign::fuzz
