#include "common/paths.h"

#include <cstdlib>

#include "gtest/gtest.h"

namespace pqsign {
namespace {

class PathsTest : public testing::Test {
 protected:
  PathsTest() {
    setenv("HOME", "/home/ada", 1);
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                 "XDG_RUNTIME_DIR", "XDG_STATE_HOME"}) {
      unsetenv(variable);
    }
  }
};

TEST_F(PathsTest, DefaultsAreUnderHome) {
  EXPECT_EQ(DefaultDataDir(), "/home/ada/.local/share/pqsign");
  EXPECT_EQ(DefaultSealKeyFile(), "/home/ada/.config/pqsign/seal.key");
  EXPECT_EQ(DefaultTlsDir(), "/home/ada/.config/pqsign/tls");
  EXPECT_EQ(DefaultSocketPath(), "/home/ada/.local/state/pqsign/pqsignd.sock");
}

TEST_F(PathsTest, VariablesWin) {
  setenv("XDG_DATA_HOME", "/data", 1);
  setenv("XDG_CONFIG_HOME", "/config", 1);
  setenv("XDG_RUNTIME_DIR", "/run/user/7", 1);
  EXPECT_EQ(DefaultDataDir(), "/data/pqsign");
  EXPECT_EQ(DefaultConfigDir(), "/config/pqsign");
  EXPECT_EQ(DefaultSocketPath(), "/run/user/7/pqsign/pqsignd.sock");
}

TEST_F(PathsTest, EmptyAndRelativeValuesAreIgnored) {
  setenv("XDG_DATA_HOME", "", 1);
  setenv("XDG_CONFIG_HOME", "config", 1);
  EXPECT_EQ(DefaultDataDir(), "/home/ada/.local/share/pqsign");
  EXPECT_EQ(DefaultConfigDir(), "/home/ada/.config/pqsign");
}

}  // namespace
}  // namespace pqsign
