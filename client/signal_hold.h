// Puts off Ctrl-C for a moment, so that no draft of a file is left behind.

#ifndef PQSIGN_CLIENT_SIGNAL_HOLD_H_
#define PQSIGN_CLIENT_SIGNAL_HOLD_H_

namespace pqsign {

// While any thread has one, SIGINT, SIGTERM and SIGHUP wait. The process then
// ends as it would have. A signal that is ignored or handled is left alone.
class SignalHold {
 public:
  SignalHold();
  SignalHold(const SignalHold&) = delete;
  SignalHold& operator=(const SignalHold&) = delete;
  ~SignalHold();
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_SIGNAL_HOLD_H_
