#pragma once

// A target that we start as our child. The session and the preload library reach it through its environment.
// Signals to the recorder are forwarded to it for as long as this object exists.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recorder/target/agents.h"
#include "recorder/target/command.h"
#include "recorder/target/preload_path.h"
#include "recorder/target/signal_forwarder.h"
#include "recorder/target/target.h"

namespace jitscope::recorder {

class LaunchedCommand final : public Target {
 public:
  // `programs` are recorded wherever they start, although they have no agent. Throws Error if a part of
  // jitscope is missing.
  explicit LaunchedCommand(std::vector<std::string> arguments, std::vector<std::string> programs = {});

  std::vector<std::string> command_line() const override { return arguments_; }

  // Throws LaunchError if the command cannot be run.
  void start(const capture::SessionVariable& session) override;

  pid_t pid() const override;
  bool has_ended() override;
  std::optional<int> wait_status() const override { return wait_status_; }
  std::optional<Nanos> cpu_time() const override;
  bool was_interrupted() const override { return SignalForwarder::was_interrupted(); }
  std::string why_nothing_joined() const override;

  // Waits for the command, which can outlive its recording. Returns its status as a shell would give it.
  int wait();

 private:
  std::vector<std::string> arguments_;
  std::vector<std::string> programs_;
  PreloadPath preload_{find_preload()};
  std::unique_ptr<Command> command_;  // These two are null until start().
  std::unique_ptr<SignalForwarder> forwarder_;
  std::optional<int> wait_status_;
};

}  // namespace jitscope::recorder
