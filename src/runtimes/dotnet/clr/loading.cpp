#include "dotnet/clr/loading.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <vector>

#include "base/descriptor.h"
#include "common/imports.h"
#include "dotnet/clr/profiler.h"
#include "dotnet/clr/runtime.h"
#include "injection/fault_masks.h"

namespace jitscope::dotnet {
namespace {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

bool is_switched_on(const char* name) { return std::strtoul(variable(name).c_str(), nullptr, 16) != 0; }

template <class Value>
void append(std::string& message, Value value) {
  message.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string attach_request() {
  constexpr std::string_view kMagic{"DOTNET_IPC_V1", 14};
  constexpr uint16_t kAttachProfiler = 0x0103;
  constexpr uint32_t kTimeoutMs = 5000;
  const std::string path = agent_path() + '\0';
  std::string body;
  append(body, kTimeoutMs);
  append(body, kProfilerId);
  append<uint32_t>(body, path.size());
  for (const char letter : path) append<char16_t>(body, letter);
  append<uint32_t>(body, 0);  // The size of the data for the profiler.
  std::string message(kMagic);
  append<uint16_t>(message, kMagic.size() + 3 * sizeof(uint16_t) + body.size());
  append(message, kAttachProfiler);
  append<uint16_t>(message, 0);
  return message + body;
}

// The address of the socket on which the runtime listens. Its file may have the name of an earlier process's.
bool find_diagnostic_port(sockaddr_un& address) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int file = std::atoi(entry.path().filename().c_str());
    socklen_t size = sizeof address - 1;
    address = {};
    if (getsockname(file, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
        address.sun_family == AF_UNIX && std::strstr(address.sun_path, "/dotnet-diagnostic-") != nullptr)
      return true;
  }
  return false;
}

}  // namespace

void load_profiler_at_start(const char* more) {
  static auto& entries = *new std::vector<const char*>;
  const auto add = [](const std::string& entry) { entries.push_back(strdup(entry.c_str())); };
  // The first entry of a name counts, and the most specific of these names that is set.
  const bool has_users_list = is_switched_on("CORECLR_ENABLE_NOTIFICATION_PROFILERS");
  for (const std::string_view ending : {"", "_64", "_ARM64"}) {
    const std::string name = "CORECLR_NOTIFICATION_PROFILERS" + std::string(ending);
    const std::string users = variable(name);
    if (!ending.empty() && users.empty()) continue;
    add(name + '=' + agent_path() + '=' + kProfilerIdText + ';' + (has_users_list ? users : ""));
  }
  add("CORECLR_ENABLE_NOTIFICATION_PROFILERS=1");
  if (more != nullptr) add(more);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) add(*entry);
  entries.push_back(nullptr);
  // The runtime copies its `environ` as it starts. Managed code reads the real one, through another library.
  static const char** own_environ = entries.data();
  runtimes::replace_import(reinterpret_cast<void*>(runtime->start), "environ", &own_environ);
}

bool has_users_profiler() { return is_switched_on("CORECLR_ENABLE_PROFILING"); }

void guard_fault_handler() {
  const auto change_mask = +[](int how, const sigset_t* set, sigset_t* previous) {
    sigset_t copy;
    return pthread_sigmask(how, unblocking_samples(how, set, &copy), previous);
  };
  struct sigaction action {};
  if (sigaction(SIGSEGV, nullptr, &action) != 0 || !block_samples_in(&action)) return;
  runtimes::replace_import(reinterpret_cast<void*>(runtime->start), "pthread_sigmask", change_mask);
  sigaction(SIGSEGV, &action, nullptr);
}

void load_profiler_now() {
  sockaddr_un address{};
  if (!find_diagnostic_port(address)) return;
  const Descriptor port(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const std::string request = attach_request();
  if (connect(port.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      send(port.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0)
    return;
  // The answer comes once the profiler has been loaded or refused.
  for (std::array<char, 64> answer; recv(port.get(), answer.data(), answer.size(), 0) > 0;) continue;
}

}  // namespace jitscope::dotnet
