#include "formats/pem.h"

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/bytes.h"
#include "formats/test_support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

absl::StatusOr<std::string> Decode(std::string_view file) {
  const auto block = DecodeOneBlock(AsBytes(file), {kPublicKeyLabel});
  if (!block.ok()) return block.status();
  return std::string(AsText(block->der));
}

std::string Encode(std::string_view der,
                   std::string_view label = kPublicKeyLabel) {
  return EncodePem(label, AsBytes(der));
}

TEST(PemTest, EncodesInLinesOf64) {
  EXPECT_EQ(Encode(std::string(49, '\0')),
            "-----BEGIN PUBLIC KEY-----\n" + std::string(64, 'A') +
                "\nAA==\n-----END PUBLIC KEY-----\n");
}

TEST(PemTest, ReadsAFileHoweverItWasSaved) {
  std::mt19937 random(1);
  for (size_t size = 1; size < 200; ++size) {
    const std::string der = RandomBytes(random, size);
    const std::string pem = Encode(der);
    for (const std::string& file : {
             pem,
             "\xEF\xBB\xBF" + pem,
             "Bag Attributes\n  friendlyName: mine\n\n" + pem + "The end",
             Encode("other", "EC PARAMETERS") + "\xEF\xBB\xBF" + pem,
             pem + pem,
             std::string(absl::StripAsciiWhitespace(pem)),
             absl::StrReplaceAll(pem, {{"\n", "\r\n"}}),
             absl::StrReplaceAll(pem, {{"\n", "\r"}}),
             absl::StrReplaceAll(pem, {{"\n", " \t\n\n    "}}),
             absl::StrReplaceAll(pem, {{"BEGIN PUBLIC", "begin Public"}}),
         }) {
      ASSERT_THAT(Decode(file), IsOkAndHolds(der)) << file;
    }
  }
}

TEST(PemTest, NamesWhatIsWrong) {
  const std::string pem = Encode("some bytes");
  EXPECT_THAT(Decode(" \n"), IsRefused("empty"));
  EXPECT_THAT(Decode("hello"), IsRefused("neither PEM"));
  EXPECT_THAT(Decode("\xFF\xFE-"), IsRefused("UTF-16"));
  EXPECT_THAT(Decode(pem.substr(0, 40)), IsRefused("cut short"));
  EXPECT_THAT(Decode(absl::StrReplaceAll(pem, {{"c29t", "c2!t"}})),
              IsRefused("not valid base64"));
  EXPECT_THAT(Decode(pem + Encode("others")), IsRefused("2 blocks"));
  EXPECT_THAT(Decode(Encode("x", "RSA PRIVATE KEY")),
              IsRefused(R"("RSA PRIVATE KEY", not a "PUBLIC KEY")"));
}

TEST(PemTest, EscapesALabelInAMessage) {
  EXPECT_THAT(Decode(Encode("x", "\x1b[2J")), IsRefused(R"("\x1b[2J")"));
}

TEST(PemTest, IgnoresPemInsideDer) {
  const std::string text = "\n" + Encode("x");
  std::string fields("\x30\x00\x03", 3);
  fields += static_cast<char>(text.size()) + text;
  std::string der = "0";  // SEQUENCE
  der += static_cast<char>(fields.size()) + fields;
  EXPECT_THAT(Decode(der), IsOkAndHolds(der));
}

}  // namespace
}  // namespace pqsign
