// A JIT of one function that links the static library. Its first argument picks what it does.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <jitscope/jitscope.hpp>
#include <map>
#include <string>
#include <thread>

#include "machine_code.h"

namespace host {

const char* argument = "";
void (*call)(void (*callee)());  // Generated; it calls its argument.

void generate() {
  auto* memory = static_cast<char*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  jitscope_set_entry_site(memory, 1);
  PUT_CODE(memory + JITSCOPE_ENTRY_SITE_SIZE, CALL_ARGUMENT);
  auto code = jitscope::make<jitscope_code>();
  code.start = reinterpret_cast<uint64_t>(memory);
  code.size = JITSCOPE_ENTRY_SITE_SIZE + CODE_SIZE(CALL_ARGUMENT);
  code.function.name = jitscope::text("generated");
  jitscope_code_added(&code);
  call = reinterpret_cast<decltype(call)>(memory);
}

void call_often(int count) {
  for (int i = 0; i < count; ++i) call([] {});
}

void spin(std::clock_t ms) {
  for (const std::clock_t end = std::clock() + ms * CLOCKS_PER_SEC / 1000; std::clock() < end;) {
    for (int i = 0; i < 100'000; ++i) asm volatile("");
  }
}

__attribute__((noinline)) void before_pause() {
  spin(150);
  asm volatile("");
}
__attribute__((noinline)) void in_pause() {
  spin(151);
  asm volatile("");
}
__attribute__((noinline)) void after_pause() {
  spin(152);
  asm volatile("");
}

void start(const char* name, uint32_t flags = JITSCOPE_CALLS) {
  auto options = jitscope::make<jitscope_options>();
  options.name = name;
  options.flags = flags;
  std::printf("%d ", jitscope_start(JITSCOPE_OUTPUT_RECORDING, &options));
}

// Ends inside the 1,000th call.
void die() {
  call_often(999);
  call([] {
    usleep(50'000);
    if (std::strcmp(argument, "_exit") == 0) _exit(0);
    if (std::strcmp(argument, "exec") == 0) execlp("sleep", "sleep", "3", nullptr);
    std::raise(SIGKILL);
  });
}

// The child returns through a frame that its parent diverted, and then records itself.
void forking() {
  static pid_t child = 0;
  call([] { child = fork(); });
  if (child == 0) start(argument);
  call_often(child == 0 ? 7 : 100);
  int status = 0;
  if (child != 0 && waitpid(child, &status, 0) == child) std::printf("%d", status);
}

// Prints how many calls it made, some of them in the middle of others' entries and exits.
void signals() {
  static std::atomic<int> handled = 0;
  std::signal(SIGALRM, [](int /*signal*/) { call([] { ++handled; }); });
  itimerval timer{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  int64_t calls = 0;
  for (; handled < 500; calls += 1000) call_often(1000);
  std::signal(SIGALRM, SIG_IGN);
  std::printf("%ld", calls + handled);
}

void with_plugin() {
  call([] {
    void* plugin = dlopen(argument, RTLD_NOW);
    std::printf("%d", reinterpret_cast<int (*)()>(dlsym(plugin, "run_plugin"))());
  });
}

// It leaves the recording to exit().
void pausing() {
  start(argument, 0);
  call(before_pause);
  std::printf("%d ", jitscope_pause());
  call(in_pause);
  std::printf("%d", jitscope_resume());
  call(after_pause);
}

void closing() {
  start(argument);
  closefrom(3);
  const int own = open((argument + std::string(".own")).c_str(), O_CREAT | O_WRONLY, 0600);
  if (own < 0) std::abort();
  auto state = jitscope::make<jitscope_output_state>();
  const jitscope_status status = jitscope_stop(JITSCOPE_OUTPUT_RECORDING);
  jitscope_get_state(JITSCOPE_OUTPUT_RECORDING, &state);
  std::printf("%d %ld %s", status, lseek(own, 0, SEEK_END), state.message);
}

void main_exits_first() {
  start(argument);
  std::thread([] { call_often(5); }).detach();
  pthread_exit(nullptr);
}

}  // namespace host

int main(int argc, char** argv) {
  using namespace host;
  const std::map<std::string, void (*)()> modes = {{"die", die},
                                                   {"forking", forking},
                                                   {"signals", signals},
                                                   {"plugin", with_plugin},
                                                   {"pausing", pausing},
                                                   {"closing", closing},
                                                   {"main-exits-first", main_exits_first},
                                                   {"waiting", [] { call([] { usleep(400'000); }); }}};
  if (argc < 2 || !modes.contains(argv[1])) return 2;
  if (argc > 2) argument = argv[2];
  jitscope_attach("static", "1");
  jitscope_keep_code(1);
  generate();
  modes.find(argv[1])->second();
  return 0;
}
