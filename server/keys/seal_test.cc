#include "server/keys/seal.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "gtest/gtest.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"

namespace pqsign {
namespace {

constexpr std::array<uint8_t, kSealingKeySize> kKey = {1};
constexpr std::string_view kSecret = "a secret of thirty-two bytes....";

void OnLockedStack(void (*test)()) {
  const auto memory = LockedMemory::Create({.workers = 1, .cached_keys = 1});
  ASSERT_TRUE(memory.ok()) << memory.status();
  const LockedThread thread(**memory, "test", test);
}

bool Opens(SealingKey key, std::string_view associated, std::string_view sealed,
           size_t room = 64) {
  std::string out(room, '\0');
  const std::optional<ByteView> secret =
      Unseal(key, associated, sealed, AsMutableBytes(out));
  if (secret) {
    EXPECT_EQ(AsText(*secret), kSecret);
  }
  return secret.has_value();
}

TEST(SealTest, OpensOnlyWithTheSameKeyAndData) {
  OnLockedStack([] {
    const std::string sealed = Seal(kKey, "data", AsBytes(kSecret));
    EXPECT_NE(Seal(kKey, "data", AsBytes(kSecret)), sealed);
    EXPECT_TRUE(Opens(kKey, "data", sealed, kSecret.size()));
    EXPECT_FALSE(Opens(kKey, "data", sealed, kSecret.size() - 1));
    EXPECT_FALSE(Opens(kKey, "date", sealed));
    EXPECT_FALSE(
        Opens(std::array<uint8_t, kSealingKeySize>{2}, "data", sealed));
  });
}

TEST(SealTest, NoticesEveryFlippedBitAndEveryCut) {
  OnLockedStack([] {
    const std::string sealed = Seal(kKey, "", AsBytes(kSecret));
    for (size_t bit = 0; bit < 8 * sealed.size(); ++bit) {
      std::string flipped = sealed;
      AsMutableBytes(flipped)[bit / 8] ^= 1 << (bit % 8);
      EXPECT_FALSE(Opens(kKey, "", flipped)) << bit;
      EXPECT_FALSE(Opens(kKey, "", sealed.substr(0, bit / 8))) << bit;
    }
  });
}

TEST(SealDeathTest, RefusesAnOrdinaryStack) {
  EXPECT_DEATH(Seal(kKey, "", AsBytes(kSecret)), "LockedThread::IsCurrent");
}

}  // namespace
}  // namespace pqsign
