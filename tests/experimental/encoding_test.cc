// Each encoding reads back what it wrote, and reads nothing else.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "core/bytes.h"
#include "core/experimental/gaussian_signature.h"
#include "core/experimental/parameters.h"
#include "core/experimental/prefix_code.h"
#include "gtest/gtest.h"

namespace pqsign::internal::experimental {
namespace {

using Bytes = std::vector<uint8_t>;
using Values = std::vector<int32_t>;

constexpr int32_t kBound = 256;

Bytes Encode(const Values& values) {
  Bytes bytes(values.size() * kBound, 0xFF);
  CodeWriter writer(bytes);
  writer.Write(values);
  bytes.resize(writer.Finish().value());
  return bytes;
}

std::optional<Values> Decode(ByteView bytes, size_t count) {
  Values values(count);
  CodeReader reader(bytes);
  if (!reader.Read(values, kBound) || !reader.Finish()) return std::nullopt;
  return values;
}

// The literals read from right to left.
TEST(PrefixCode, IsTable3) {
  EXPECT_EQ(Encode({0, 1, -1}), Bytes{0b01'10'00});
  EXPECT_EQ(Encode({2, -2}), Bytes{0b1011'111});
  EXPECT_EQ(Encode({3}), Bytes{0b10011});
  EXPECT_EQ(Encode({-4}), Bytes{0b10000011});
}

TEST(PrefixCode, RoundTrips) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const int32_t largest = (kBound - 1) >> i % 8;
    Values values(1 + random() % 40);
    for (int32_t& value : values) {
      value = static_cast<int32_t>(random() % (2 * largest + 1)) - largest;
    }
    Bytes bytes = Encode(values);
    ASSERT_EQ(Decode(bytes, values.size()), values);
    ASSERT_FALSE(
        Decode(ByteView(bytes).first(bytes.size() - 1), values.size()));
    bytes.push_back(0);
    ASSERT_FALSE(Decode(bytes, values.size()));
  }
}

TEST(PrefixCode, EveryTwoBytesThatDecodeAreCanonical) {
  int accepted = 0;
  for (int word = 0; word < 1 << 16; ++word) {
    const Bytes bytes = {static_cast<uint8_t>(word),
                         static_cast<uint8_t>(word >> 8)};
    for (size_t count = 1; count <= 9; ++count) {
      if (const std::optional<Values> values = Decode(bytes, count)) {
        ASSERT_EQ(Encode(*values), bytes);
        ++accepted;
      }
    }
  }
  EXPECT_GT(accepted, 6561);  // That many hold eight values of -1, 0 or 1.
}

TEST(PrefixCode, RefusesValuesAtTheBound) {
  for (const int32_t sign : {1, -1}) {
    EXPECT_TRUE(Decode(Encode({sign * (kBound - 1)}), 1));
    EXPECT_FALSE(Decode(Encode({sign * kBound}), 1));
    EXPECT_FALSE(Decode(Encode({sign * 3 * kBound}), 1));
  }
}

TEST(PrefixCode, StaysWithinItsBuffer) {
  Bytes bytes = {0, 0x55};
  CodeWriter writer(MutableByteView(bytes).first(1));
  writer.Write(Values{1, 1, 1, 1});
  EXPECT_EQ(writer.Finish(), 1);
  writer.Write(Values{1});
  EXPECT_FALSE(writer.Finish());
  EXPECT_EQ(bytes[1], 0x55);
}

// With room for encodings that the real limit on length would hide.
struct GRoomy : GVeryHigh {
  static constexpr size_t kSignatureSize = 4000;
};

using Signature = GaussianSignature<GRoomy>;

std::optional<Signature> RoundTrip(const Signature& signature) {
  Bytes bytes(GRoomy::kSignatureSize);
  bytes.resize(signature.Encode(bytes).value());
  return Signature::Decode(bytes);
}

TEST(GaussianSignature, RoundTripsAroundEachStep) {
  std::mt19937_64 random(2);
  const auto within = [&](int bound) {
    return static_cast<int32_t>(random() % (2 * bound + 1)) - bound;
  };
  for (uint8_t i = 0; i < 50; ++i) {
    const Signature signature = {
        .z1 = Vector<5>::Generate([&] { return 8192 * within(3) + within(1); }),
        .h = Vector<5>::Generate([&] { return within(1); }),
        .c_seed = {i, 1, 2}};
    const Signature decoded = RoundTrip(signature).value();
    ASSERT_EQ(decoded.z1, signature.z1);
    ASSERT_EQ(decoded.h, signature.h);
    ASSERT_EQ(decoded.c_seed, signature.c_seed);
  }
}

// Verifying reduces z1 modulo q and h modulo 512, so it could not tell these
// from zero.
TEST(GaussianSignature, RefusesOtherRepresentatives) {
  Signature signature = {};
  ASSERT_TRUE(RoundTrip(signature));
  signature.h[0] = 512;
  EXPECT_FALSE(RoundTrip(signature));
  signature = {};
  signature.z1[0] = kQ;
  EXPECT_FALSE(RoundTrip(signature));
}

}  // namespace
}  // namespace pqsign::internal::experimental
