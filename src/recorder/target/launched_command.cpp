#include "recorder/target/launched_command.h"

#include <utility>

#include "injection/malloc_link.h"

namespace jitscope::recorder {

LaunchedCommand::LaunchedCommand(std::vector<std::string> arguments, std::vector<std::string> programs)
    : arguments_(std::move(arguments)), programs_(std::move(programs)) {}

void LaunchedCommand::start(const capture::SessionVariable& session) {
  const std::string variable = session.to_string(programs_);
  const std::string wrappers =
      std::filesystem::path(preload_.text()).replace_filename(JITSCOPE_MALLOC_LIBRARY);
  command_ = std::make_unique<Command>(
      arguments_, Injection{variable.c_str(), preload_.text().c_str(),
                            session.settings.native_interval != 0 ? wrappers.c_str() : nullptr});
  forwarder_ = std::make_unique<SignalForwarder>(command_->pid());
}

pid_t LaunchedCommand::pid() const { return command_->pid(); }

bool LaunchedCommand::has_ended() {
  wait_status_ = command_->poll();
  if (wait_status_) SignalForwarder::stop();
  return wait_status_.has_value();
}

std::optional<Nanos> LaunchedCommand::cpu_time() const { return command_->cpu_time(); }

std::string LaunchedCommand::why_nothing_joined() const {
  return "no agent was loaded. Shells and the system's tools are left out unless --program names them, and a "
         "static executable cannot be recorded; see `jitscope doctor`";
}

int LaunchedCommand::wait() {
  const int status = command_->wait();
  SignalForwarder::stop();
  return exit_status_of(status);
}

}  // namespace jitscope::recorder
