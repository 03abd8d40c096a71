// A native program that joins the recording through the C API. It is built without frame pointers, and its
// argument picks what it does.

#include <jitscope/jitscope.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <barrier>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "machine_code.h"

#define KEEP __attribute__((noinline))

namespace host {

volatile uint64_t sink;

double cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

__attribute__((always_inline)) inline void inlined_loop() {
  for (int i = 0; i < 100'000; ++i) sink = sink * 33 + i;  // hot line
}

KEEP void spin(double ms) {
  for (const double end = cpu_ms() + ms; cpu_ms() < end;) inlined_loop();
}

KEEP int compare(const void* /*left*/, const void* /*right*/) {
  spin(100);
  return 0;
}

KEEP void through_libc() {
  std::array<int, 2> values{};
  std::qsort(values.data(), values.size(), sizeof(int), compare);
  sink = values[0];
}

KEEP void in_handler(int /*signal*/) {
  spin(100);
  sink = 0;
}

KEEP void through_signal() {
  std::signal(SIGUSR1, in_handler);
  std::raise(SIGUSR1);
  sink = 0;
}

KEEP void on_coroutine() {
  spin(100);
  sink = 0;
}

void unwinding() {
  through_libc();
  through_signal();
  std::thread([] {
    pthread_setname_np(pthread_self(), "late");
    spin(200);
    sink = 0;
  }).join();

  std::vector<char> stack(1 << 16);
  ucontext_t caller{};
  ucontext_t coroutine{};
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, on_coroutine, 0);
  swapcontext(&caller, &coroutine);
}

// Calls that are never restarted after a signal handler.
void blocking() {
  const int poller = epoll_create1(0);
  int failed = 0;
  for (const double end = cpu_ms() + 400; cpu_ms() < end;) {
    const timespec nap{0, 20'000};
    epoll_event event{};
    failed += nanosleep(&nap, nullptr) != 0 ? 1 : 0;
    failed += ppoll(nullptr, 0, &nap, nullptr) != 0 ? 1 : 0;
    failed += epoll_wait(poller, &event, 1, sink % 16 == 0 ? 1 : 0) != 0 ? 1 : 0;
    inlined_loop();
  }
  std::printf("%d\n", failed);
}

// A JIT whose one function counts down.
void jit() {
  constexpr size_t kSize = CODE_SIZE(COUNT_ARGUMENT_DOWN);
  auto* first = static_cast<char*>(
      mmap(nullptr, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char* second = first + 4096;
  PUT_CODE(first, COUNT_ARGUMENT_DOWN);
  PUT_CODE(second, COUNT_ARGUMENT_DOWN);
  const auto address = [](char* code) { return reinterpret_cast<uint64_t>(code); };
  const auto announce = [&](std::string_view name) {
    const jitscope_code code{.struct_size = sizeof code,
                             .start = address(first),
                             .size = kSize,
                             .function = {{name.data(), name.size()}}};
    jitscope_code_added(&code);
  };
  const auto run = [](char* code, double ms) {
    for (const double end = cpu_ms() + ms; cpu_ms() < end;) reinterpret_cast<void (*)(long)>(code)(200'000);
  };
  announce("first");
  run(first, 200);
  announce("second");
  run(first, 100);
  mprotect(first, 8192, PROT_READ | PROT_EXEC);
  run(first, 100);
  jitscope_code_moved(address(first), address(second), kSize);
  run(second, 200);
  jitscope_code_removed(address(second), kSize);
  run(second, 100);
}

void forking() {
  const std::vector<char> ballast(size_t{512} << 20, 1);
  for (int i = 0; i < 5; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      spin(10);
      std::exit(jitscope_gc_begin("minor", nullptr) == JITSCOPE_NOT_RECORDING ? 0 : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    std::printf("%d", status * ballast[i]);
    std::fflush(stdout);
  }
}

void descriptors() {
  spin(50);
  std::printf("%d\n", dup(0));
  closefrom(3);
  spin(200);
}

volatile sig_atomic_t own_signals = 0;

void count_own_signal(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (info->si_code == SI_TKILL) own_signals = own_signals + 1;
}

// Sets a handler by the system call, as a runtime without libc does.
void takeover() {
  constexpr size_t kMaskSize = 8;
  std::array<uint64_t, 4> action{};  // The handler, the flags, the restorer and the mask.
  struct sigaction model {};
  model.sa_sigaction = count_own_signal;
  model.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGUSR1, &model, nullptr);
  syscall(SYS_rt_sigaction, SIGUSR1, nullptr, action.data(), kMaskSize);
  syscall(SYS_rt_sigaction, SIGURG, action.data(), nullptr, kMaskSize);
  spin(300);
  std::raise(SIGURG);
  std::printf("%d", own_signals);
}

// Children that run no fork handler go on using the API, and exit.
void raw_children() {
  const jitscope_function function{.name = {"counted", 7}};
  uint32_t id = 0;
  jitscope_function_id(&function, &id);
  const auto work = [&] {
    jitscope_enter(id);
    jitscope_mark("mark", nullptr);
    jitscope_leave(id);
  };
  work();
  for (const bool is_raw : {false, true}) {
    const auto child = static_cast<pid_t>(is_raw ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : _Fork());
    if (child == 0) {
      work();
      std::exit(7);
    }
    int status = 0;
    waitpid(child, &status, 0);
    dprintf(STDOUT_FILENO, "%x ", status);
  }
  work();
}

__attribute__((noinline)) void brief_thread() { spin(4); }

void short_threads() {
  for (int i = 0; i < 100; ++i) std::thread(brief_thread).join();
  spin(400);
}

KEEP double work(int steps) {
  const double start = cpu_ms();
  for (int step = 0; step < steps; ++step) inlined_loop();
  return cpu_ms() - start;
}

// Has a hundred threads at once, of which the later half do as much as the main thread. Prints how many files
// it can open meanwhile, and the main thread's share of the work's CPU time.
void crowd() {
  constexpr int kThreads = 100;
  constexpr int kSteps = 60;
  std::atomic<double> others_ms = 0;
  std::barrier together(kThreads + 1);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&together, &others_ms, i] {
      together.arrive_and_wait();
      together.arrive_and_wait();
      if (i >= kThreads / 2) others_ms += work(kSteps);
    });
  }
  together.arrive_and_wait();
  std::vector<int> files;
  for (int file = 0; (file = dup(STDOUT_FILENO)) >= 0;) files.push_back(file);
  for (const int file : files) close(file);
  together.arrive_and_wait();
  threads.clear();
  const double own_ms = work(kThreads / 2 * kSteps);
  std::printf("[%zu, %f]", files.size(), own_ms / (own_ms + others_ms));
}

void main_exits_first() {
  std::thread([] {
    spin(100);
    std::printf("flushed at exit");
  }).detach();
  pthread_exit(nullptr);
}

// Finishes a known number of records, then dies without warning.
void sudden_death() {
  for (int i = 0; i < 1000; ++i) {
    jitscope_gc_begin("minor", nullptr);
    jitscope_gc_end();
  }
  std::raise(SIGKILL);
}

}  // namespace host

int main(int argc, char** argv) {
  using namespace host;
  const std::map<std::string, void (*)()> modes = {{"unwinding", unwinding},
                                                   {"blocking", blocking},
                                                   {"jit", jit},
                                                   {"forking", forking},
                                                   {"descriptors", descriptors},
                                                   {"takeover", takeover},
                                                   {"short-threads", short_threads},
                                                   {"crowd", crowd},
                                                   {"raw-children", raw_children},
                                                   {"main-exits-first", main_exits_first},
                                                   {"sudden-death", sudden_death}};
  if (argc != 2 || !modes.contains(argv[1])) return 2;
  jitscope_attach("native", "1");
  modes.find(argv[1])->second();
  return 0;
}
