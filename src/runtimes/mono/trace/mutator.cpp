#include "mono/trace/mutator.h"

#include <unistd.h>

#include <algorithm>

#include "base/thread_stack.h"
#include "mono/signal_context.h"

namespace jitscope::mono {
namespace {

// The layout of Mono 6.8 and 6.12.
struct HandleChunk {
  int size;
  const HandleChunk* previous;
  const HandleChunk* next;
  std::array<uint64_t, 125> objects;
};

struct HandleStack {
  const HandleChunk* top;
  const HandleChunk* bottom;
};

__attribute__((tls_model("initial-exec"))) thread_local Mutator* own_mutator = nullptr;

}  // namespace

std::array<uint64_t, 2> buffer_pages(const ShadowHeap::Object& object, uint64_t address) {
  using runtimes::page_start;
  const uint64_t last = object.address + object.size - 1;
  if (!object.references->has_words()) return {page_start(object.address), page_start(last)};
  return {page_start(address), page_start(std::min(address + page_size(), last))};
}

Mutator* Mutator::current() { return own_mutator; }

Mutator::Mutator() : tid_(gettid()) {
  const std::span<const uint64_t> stack = thread_stack();
  if (stack.empty()) throw std::bad_alloc();
  stack_start_ = stack.data();
  // glibc keeps a new thread's descriptor and its thread-local storage at the end of its stack.
  const auto* storage = reinterpret_cast<const uint64_t*>(&own_mutator);
  stack_end_ =
      storage > stack_start_ ? std::min(storage, stack_start_ + stack.size()) : stack_start_ + stack.size();
  own_mutator = this;
}

Mutator::~Mutator() { own_mutator = nullptr; }

void Mutator::enter(MonoMethod* method, Passage passage, ShadowHeap& heap, RootCounts& counts) {
  levels_.push_back({method, passage});
  if (passage != Passage::to_managed) update(counts);
  if (passage == Passage::to_native) expose_buffers(heap);
}

// The stack is what pins an object, so it has each one that native code may be given.
void Mutator::expose_buffers(ShadowHeap& heap) {
  const std::span<const uint64_t> words = readable_words().stack;
  const std::span<const ObjectId> targets = stack_.targets();
  for (size_t i = 0; i < words.size(); ++i) {
    if (targets[i] == 0) continue;
    const ShadowHeap::Object& object = heap[targets[i]];
    if (words[i] == object.address && (object.references->has_words() || object.references->is_immutable))
      continue;
    for (const uint64_t page : buffer_pages(object, words[i]))
      heap.expose(levels_.back().exposed.emplace_back(page));
  }
}

void Mutator::leave(MonoMethod* method, Passage passage, ShadowHeap& heap, RootCounts& counts) {
  const auto level = std::find_if(levels_.rbegin(), levels_.rend(), [&](const Level& each) {
    return each.method == method && each.passage == passage;
  });
  // Mono also announces code that is ready already.
  if (level == levels_.rend() || (passage == Passage::to_runtime && level != levels_.rbegin())) return;
  for (auto count = level - levels_.rbegin() + 1; count > 0; --count) pop_level(heap);
  if (is_parked()) update(counts);
}

void Mutator::pop_level(ShadowHeap& heap) {
  for (const uint64_t page : levels_.back().exposed) heap.unexpose(page);
  levels_.pop_back();
}

Mutator::Words Mutator::readable_words() const {
  const uint64_t* top = rest_.load();
  if (top == nullptr && stopped_at_ != nullptr) top = shown_.load();
  std::span<const uint64_t> registers;
  if (const ucontext_t* context = top == nullptr ? stopped_at_ : nullptr) {
    registers = general_registers_of(context->uc_mcontext);
    top = stack_top_of(context->uc_mcontext);
  }
  // It may be on the stack for signals.
  return top >= stack_start_ && top < stack_end_ ? Words{{top, stack_end_}, registers} : Words();
}

std::span<const uint64_t> Mutator::copy_handles() {
  handle_words_.clear();
  const auto* stack = static_cast<const HandleStack*>(handle_stack_);
  for (const HandleChunk* chunk = stack != nullptr ? stack->top : nullptr; chunk != nullptr;
       chunk = chunk->previous) {
    for (int i = std::min<int>(chunk->size, chunk->objects.size()); i > 0; --i)
      handle_words_.push_back(chunk->objects[i - 1]);
  }
  return handle_words_;
}

void Mutator::update(RootCounts& counts) {
  if (is_current_) return;
  const Words words = readable_words();
  if (words.stack.empty()) return;
  stack_.update(words.stack, counts);
  registers_.update(words.registers, counts);
  handles_.update(copy_handles(), counts);
  is_current_ = rest_.load() != nullptr;
}

void Mutator::list_roots(const ShadowHeap& heap, MappedVector<uint64_t>& roots) {
  const Words words = readable_words();
  if (words.stack.empty() || (is_parked() && this != own_mutator)) {
    for (const RootStack* part : {&stack_, &registers_, &handles_}) {
      for (const ObjectId id : part->targets()) roots.push_back(heap[id].address);
    }
    return;
  }
  for (const std::span<const uint64_t> part : {words.stack, words.registers, copy_handles()})
    roots.insert(roots.end(), part.begin(), part.end());
}

void Mutator::follow_collection(RootCounts& counts) {
  for (RootStack* part : {&stack_, &registers_, &handles_}) part->follow_collection(counts);
}

void Mutator::drop_all(ShadowHeap& heap, RootCounts& counts) {
  while (!levels_.empty()) pop_level(heap);
  for (RootStack* part : {&stack_, &registers_, &handles_}) part->update({}, counts);
}

}  // namespace jitscope::mono
