// Linked into a test that is compiled for one back end. If this CPU cannot run
// it, the test ends before any such code can, and reports a skip.

#include <cstdio>
#include <cstdlib>

#include "core/backend.h"

namespace {

[[gnu::constructor(101)]] void SkipIfUnsupported() {
  if (pqsign::Backend::Find(PQSIGN_REQUIRED).ok()) return;
  std::printf("Skipped: this CPU cannot run %s\n", PQSIGN_REQUIRED);
  if (const char* path = std::getenv("XML_OUTPUT_FILE")) {
    std::FILE* report = std::fopen(path, "w");
    std::fprintf(report,
                 "<testsuites><testsuite><testcase classname='kernels' "
                 "name='%s'><skipped message='this CPU cannot run it'/>"
                 "</testcase></testsuite></testsuites>\n",
                 PQSIGN_REQUIRED);
    std::fclose(report);
  }
  std::exit(0);
}

}  // namespace
