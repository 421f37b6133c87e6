#include "core/testing/forgeries.h"

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/testing/reference.h"
#include "core/testing/reference_math.h"

namespace pqsign::reference {
namespace {

using Positions = std::vector<std::vector<int>>;  // For each row.

class Forger {
 public:
  explicit Forger(std::string_view algorithm)
      : scheme_(algorithm),
        out_{std::string(32, 'r') + std::string(320 * scheme_.k, '\0'),
             std::string(64, 'm'),
             {}},
        a_hat_(scheme_.ExpandA(out_.public_key)),
        z_(scheme_.l, Tabulate([](size_t i) { return i * i; })) {}

  Forgeries Run() {
    AddNorms();
    AddHintOrders();
    AddHintCounts();
    AddBytes();
    return out_;
  }

 private:
  // Encodes `written` as it stands, and commits to the hints in `applied`. A
  // position that is there twice moves the high part twice.
  std::string Make(const Vector& z, Positions written, Positions applied) {
    written.resize(scheme_.k);
    applied.resize(scheme_.k);
    const Vector w = Scheme::Multiply(a_hat_, z);
    const int64_t gamma2 = scheme_.gamma2;
    Vector w1;
    std::string positions;
    std::string counts;
    for (int i = 0; i < scheme_.k; ++i) {
      const Ring high =
          Tabulate([&](size_t j) { return Decompose(w[i][j], gamma2).first; });
      Ring& row = w1.emplace_back(high);
      for (const int j : applied[i]) {
        row[j] = Mod(row[j] + UseHint(w[i][j], gamma2) - high[j],
                     (kModulus - 1) / (2 * gamma2));
      }
      positions.append(written[i].begin(), written[i].end());
      counts += static_cast<char>(positions.size());
    }
    positions.resize(scheme_.omega);
    return scheme_.CommitmentHash(out_.mu, w1) + scheme_.EncodeZ(z) +
           positions + counts;
  }

  std::string Make(const Positions& hint) { return Make(z_, hint, hint); }

  void Add(std::string description, bool valid, std::string signature) {
    out_.cases.push_back({std::move(description), std::move(signature), valid});
  }

  void AddNorms() {
    const int64_t bound = scheme_.gamma1 - scheme_.beta;
    for (const int64_t value :
         {bound - 1, 1 - bound, bound, -bound, scheme_.gamma1}) {
      for (const int i : {0, 256 + 133, 256 * scheme_.l - 1}) {
        Vector z = z_;
        z[i / 256][i % 256] = value;
        Add("z[" + std::to_string(i) + "] = " + std::to_string(value),
            -bound < value && value < bound, Make(z, {}, {}));
      }
    }
  }

  void AddHintOrders() {
    Add("hints in order", true, Make({{0, 9, 255}, {}, {0, 1}}));
    Add("hints out of order", false, Make({{0, 255, 9}}));
    Add("hint repeated, used twice", false, Make({{}, {9, 9}}));
    Add("hint repeated, used once", false, Make(z_, {{}, {9, 9}}, {{}, {9}}));
  }

  void AddHintCounts() {
    Positions hint(scheme_.k);
    hint.front().resize(scheme_.omega - 1);
    std::iota(hint.front().begin(), hint.front().end(), 0);
    hint.back() = {0};
    Add("omega hints", true, Make(hint));
    // The extra position is the first row's count.
    hint.back() = {0, scheme_.omega - 1};
    Add("omega + 1 hints", false, Make(hint));

    std::string signature = Make({{3, 4}});
    signature.back() = 1;
    Add("hint count falls", false, signature);
  }

  void AddBytes() {
    const std::string good = Make({{3, 4}});
    const size_t hint = good.size() - scheme_.omega - scheme_.k;
    const size_t z = hint - scheme_.EncodeZ(z_).size();
    const auto flipped = [&](size_t i) {
      std::string signature = good;
      signature[i] ^= 1;
      return signature;
    };
    Add("first padding byte", false, flipped(hint + 2));
    Add("last padding byte", false, flipped(hint + scheme_.omega - 1));
    Add("first byte of the hash", false, flipped(0));
    Add("last byte of the hash", false, flipped(z - 1));
    Add("a byte too long", false, good + '\0');
    Add("a byte too short", false, good.substr(0, good.size() - 1));
  }

  Scheme scheme_;
  Forgeries out_;
  std::vector<Vector> a_hat_;
  Vector z_;
};

}  // namespace

Forgeries Forge(std::string_view algorithm) { return Forger(algorithm).Run(); }

}  // namespace pqsign::reference
