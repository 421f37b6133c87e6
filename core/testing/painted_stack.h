// Shows what a function leaves on its stack.

#ifndef PQSIGN_CORE_TESTING_PAINTED_STACK_H_
#define PQSIGN_CORE_TESTING_PAINTED_STACK_H_

#include <ucontext.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>

namespace pqsign {

inline constexpr char kStackPaint = '\xA5';

// Runs `function` on a stack filled with kStackPaint, and returns the part that
// it touched, deepest byte first.
inline std::string StackLeftBy(const std::function<void()>& function) {
  static const std::function<void()>* current = nullptr;
  current = &function;
  std::string stack(size_t{1} << 20, kStackPaint);
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {
      .ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  callee.uc_link = &caller;
  makecontext(&callee, [] { (*current)(); }, 0);
  swapcontext(&caller, &callee);
  return stack.substr(stack.find_first_not_of(kStackPaint));
}

// Counts the bytes that were not wiped, apart from the API's own frames at the
// top and the wiper's at the bottom.
inline size_t StackResidue(const std::string& stack) {
  constexpr size_t kWiperFrame = 128;
  constexpr size_t kApiFrames = size_t{7} * 1024;
  return std::count_if(
      stack.begin() + kWiperFrame, stack.end() - kApiFrames,
      [](char byte) { return byte != 0 && byte != kStackPaint; });
}

}  // namespace pqsign

#endif  // PQSIGN_CORE_TESTING_PAINTED_STACK_H_
