#include "scheduler.h"

#include <ucontext.h>

#include <cstdlib>
#include <numeric>
#include <utility>

namespace jitscope::weak_memory {
namespace {

struct Run {
  const std::vector<std::function<void()>>& threads;
  MemoryModel model;
  std::mt19937_64 random;
  ucontext_t scheduler{};
  std::array<ucontext_t, kMaxThreads> contexts{};
  size_t current = 0;
  uint64_t steps_left = 0;
  bool has_ended = false;
  std::vector<void*> freed;
};

Run* run = nullptr;
MemoryModel* exposed = nullptr;  // Null outside the threads' own code.
std::array<std::array<char, 256 << 10>, kMaxThreads> stacks;

void run_current_thread() {
  exposed = &run->model;
  run->threads[run->current]();
  exposed = nullptr;
  run->has_ended = true;
}

void prepare_thread(size_t thread) {
  ucontext_t& context = run->contexts.at(thread);
  getcontext(&context);
  context.uc_link = &run->scheduler;
  context.uc_stack = {.ss_sp = stacks[thread].data(), .ss_size = stacks[thread].size()};
  makecontext(&context, run_current_thread, 0);
}

// Returns whether the thread has ended.
bool give_turn(size_t thread) {
  run->current = thread;
  run->model.switch_to(thread);
  // Some faults need turns of one step, and others a thread that stands still for thousands.
  const uint64_t longest = uint64_t{1} << run->random() % 14;
  run->steps_left = run->random() % 4 == 0 ? run->random() % longest : run->random() % 4;
  swapcontext(&run->scheduler, &run->contexts[thread]);
  return std::exchange(run->has_ended, false);
}

}  // namespace

std::string run_threads(uint64_t seed, Ignoring ignoring, const std::vector<std::function<void()>>& threads) {
  Run own{threads, MemoryModel(seed, ignoring), std::mt19937_64(~seed)};
  run = &own;
  std::vector<size_t> running(threads.size());
  std::iota(running.begin(), running.end(), 0);
  for (const size_t thread : running) prepare_thread(thread);
  while (!running.empty()) {
    const size_t thread = running[own.random() % running.size()];
    if (give_turn(thread)) std::erase(running, thread);
  }
  run = nullptr;
  for (void* block : own.freed) std::free(block);
  return own.model.first_fault();
}

void require(bool holds, const char* fault) {
  if (const InModel model; !holds) model->fail(fault);
}

// Not std::exchange: the linker may pick an instrumented copy of a template.
InModel::InModel() : model_(exposed) { exposed = nullptr; }

InModel::~InModel() { exposed = model_; }

void InModel::take_turns() const {
  if (run->steps_left-- == 0) swapcontext(&run->contexts[run->current], &run->scheduler);
}

void InModel::free_later(void* block) const { run->freed.push_back(block); }

}  // namespace jitscope::weak_memory
