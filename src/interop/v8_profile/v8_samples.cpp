#include "interop/v8_profile/v8_samples.h"

#include <fmt/core.h>

namespace jitscope::interop {
namespace {

using namespace analysis;

std::string url_of(const std::string& file) {
  if (!file.starts_with('/')) return file;
  std::string url = "file://";
  for (const char letter : file) {
    const bool is_special = std::string_view(" %#?").find(letter) != std::string_view::npos;
    url += is_special ? fmt::format("%{:02X}", letter) : std::string(1, letter);
  }
  return url;
}

}  // namespace

std::string V8Samples::warning_for(const Measure& measure) {
  return measure.is_time() ? ""
         : measure.unit == Measure::kBytes
             ? "this format has only time, so a byte is shown as a microsecond"
             : "this format has only time, so a count of 1 is shown as a millisecond";
}

double V8Samples::microseconds_of(const Sample& sample) const {
  const Measure& measure = profile_.measure;
  return measure.amount(sample.weight) * (measure.is_time()                 ? 1e-3
                                          : measure.unit == Measure::kBytes ? 1
                                                                            : 1e3);
}

uint32_t V8Samples::child_of(uint32_t parent, uint32_t key, const Function& function) {
  const uint32_t node = paths_.push(parent, key);
  if (node == nodes_.size()) nodes_.push_back({parent, &function, scripts_.intern(function.file)});
  return node;
}

uint32_t V8Samples::node_of(StackId stack) {
  if (const auto known = known_.find(stack); known != known_.end()) return known->second;
  uint32_t node = 0;
  for (const FrameId frame : profile_.stacks.frames_of(stack))
    node = child_of(node, profile_.frames[frame].function, profile_.function_of(frame));
  return known_[stack] = node;
}

uint32_t V8Samples::idle() {
  static const Function function{"(idle)"};
  return child_of(0, UINT32_MAX, function);
}

void V8Samples::add(uint32_t node, uint64_t duration) {
  ++nodes_[node].hits;
  ids_.push_back(node + 1);
  deltas_.push_back(end_ - std::exchange(last_, end_));
  end_ += duration;
}

void V8Samples::append(const Sample& sample) {
  const uint32_t node = node_of(sample.stack);
  const Frame& frame = profile_.frames[profile_.stacks[sample.stack].frame];
  if (frame.line != 0 && profile_.texts[frame.file] == nodes_[node].function->file)
    ++nodes_[node].ticks[frame.line];
  add(node, round_(microseconds_of(sample)));
}

void V8Samples::place(const Sample& sample) {
  constexpr uint64_t kLeastGap = 1000;
  // Its weight is what went before it.
  const uint64_t start = (sample.time - std::min(sample.time, sample.weight)) / 1000;
  if (profile_.measure.is_time() && start >= end_ + kLeastGap) add(idle(), start - end_);
  append(sample);
}

void V8Samples::write_frame(uint32_t node, JsonWriter& json) const {
  static const Function root{"(root)"};
  const Function& function = node != 0 ? *nodes_[node].function : root;
  json.field("id", node + 1);
  json.object("callFrame", [&] {
    json.field("functionName", function.name);
    // DevTools tells functions apart by name, place and this, and not by the URL.
    json.field("scriptId", std::to_string(nodes_[node].script));
    json.field("url", url_of(function.file));
    json.field("lineNumber", int64_t{function.line} - 1);
    json.field("columnNumber", int64_t{function.column} - 1);
  });
}

void V8Samples::write_file(JsonWriter& json) const {
  std::vector<std::vector<uint32_t>> children(nodes_.size());
  for (uint32_t node = 1; node < nodes_.size(); ++node) children[nodes_[node].parent].push_back(node + 1);
  uint32_t next = 0;
  json.objects("nodes", nodes_, [&](const Node& node) {
    write_frame(next, json);
    json.field("hitCount", node.hits);
    json.values("children", children[next++]);
    if (node.ticks.empty()) return;
    json.objects("positionTicks", node.ticks, [&](const auto& tick) {
      json.field("line", tick.first);
      json.field("ticks", tick.second);
    });
  });
  json.values("samples", ids_);
  json.values("timeDeltas", deltas_);
}

void V8Samples::write_chunk(JsonWriter& json) const {
  json.object("cpuProfile", [&] {
    uint32_t next = 0;
    json.objects("nodes", nodes_, [&](const Node& node) {
      write_frame(next, json);
      if (next++ != 0) json.field("parent", node.parent + 1);
    });
    json.values("samples", ids_);
  });
  json.values("timeDeltas", deltas_);
}

}  // namespace jitscope::interop
