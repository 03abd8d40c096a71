#include "analysis/load/stack_resolver.h"

#include <algorithm>
#include <bit>

namespace jitscope::analysis {

using format::StackEnd;

namespace {

void size_cache(StackResolver::Process& process) {
  constexpr size_t kFewestRecent = 64;
  constexpr size_t kMostRecent = 1 << 15;
  const size_t wanted = std::bit_ceil(std::clamp(2 * process.places.size(), kFewestRecent, kMostRecent));
  if (process.recent.size() < wanted) process.recent.assign(wanted, {});
}

}  // namespace

StackId StackResolver::resolve(const format::StoredSample& sample, Process& process) {
  if (sample.node == 0) return kEmptyStack;
  const format::StackTree& tree = *sample.tree;
  if (std::exchange(tree_, tree.serial()) != tree.serial()) resolved_.clear();
  if (resolved_.size() < tree.size()) resolved_.resize(tree.size());
  // A stamp stands for all that the meaning of a node depends on: the process, its code and the stack's end.
  constexpr auto kLastEnd = static_cast<uint64_t>(StackEnd::broken);
  if (std::exchange(process.generation, process.code.generation()) != process.code.generation())
    process.stamp = last_stamp_ += kLastEnd + 1;
  const uint64_t stamp = process.stamp + std::min(static_cast<uint64_t>(sample.head.end), kLastEnd);

  uint32_t node = sample.node;
  for (; node != 0 && resolved_[node].stamp != stamp; node = tree.parent_of(node)) path_.push_back(node);
  StackId stack = node != 0 ? resolved_[node].stack : outermost(sample.head.end);
  if (!path_.empty()) size_cache(process);
  for (; !path_.empty(); path_.pop_back()) {
    stack = push(stack, tree.address_of(path_.back()), process);
    resolved_[path_.back()] = {stamp, stack};
  }
  return stack;
}

StackId StackResolver::resolve(const format::Sample& sample, Process& process, Thread& thread) {
  if (sample.frames.empty()) return kEmptyStack;
  size_cache(process);
  const StackEnd end = sample.head.end;
  std::vector<StackId>& stacks = thread.last_stacks;
  const size_t unchanged = std::min(process.code.unchanged_frames(sample), stacks.size());
  stacks.resize(std::exchange(thread.last_end, end) == end ? unchanged : 0);
  StackId stack = !stacks.empty() ? stacks.back() : outermost(end);
  for (const Address address : std::span(sample.frames).subspan(stacks.size()))
    stacks.push_back(stack = push(stack, address, process));
  return stack;
}

StackId StackResolver::marker(const char* name, FunctionKind kind) {
  return profile_.stacks.push(kEmptyStack, profile_.add_frame({{.name = name, .kind = kind}}));
}

StackId StackResolver::outermost(StackEnd end) {
  return end == StackEnd::root ? kEmptyStack
                               : marker(end == StackEnd::truncated ? "[truncated]" : "[incomplete stack]");
}

StackId StackResolver::push(StackId stack, Address address, Process& process) {
  Recent& recent = process.recent[MixingHash()(address) & (process.recent.size() - 1)];
  if (recent.address != address || recent.generation != process.code.generation()) {
    const symbols::Place place = process.code.find(address);
    if (!process.has_agent && place.serial() == 0)
      return profile_.stacks.push(stack, foreign_.placeholder(address));
    recent = {address, process.code.generation(), run_at(place, process)};
  }
  for (const FrameId frame : std::span(frames_).subspan(recent.run.start, recent.run.size))
    stack = nameless_.push(stack, frame);
  return stack;
}

StackResolver::Run StackResolver::run_at(const symbols::Place& place, Process& process) {
  const std::pair key(place.serial(), place.offset);
  if (const auto known = process.places.find(key); known != process.places.end()) return known->second;
  Run run{static_cast<uint32_t>(frames_.size())};
  for (const symbols::Frame& frame : symbolizer_.frames_at(place)) {
    frames_.push_back(profile_.add_frame(frame));
    if (frame.is_nameless) nameless_.add(frames_.back());
    ++run.size;
  }
  return process.places[key] = run;
}

}  // namespace jitscope::analysis
