#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "analysis/load/profile_builder.h"
#include "format/compression.h"
#include "format/writer.h"

namespace jitscope::testing {

inline analysis::Profile load(const std::string& bytes) {
  std::istringstream input(bytes);
  return analysis::load_profile(input, "test", {.timeline = true, .code_history = true, .allocations = true});
}

// A recording of one process, written by hand.
class TestRecording {
 public:
  explicit TestRecording(format::Codec codec = format::Codec::zstd)
      : writer_([this](std::string_view part) { bytes_ += part; },
                codec == format::Codec::zstd ? format::compress_zstd : nullptr) {
    writer_.write(0, format::Session{.time = ++time_, .hz = 1000});
    write(format::Process{.pid = 7});
  }

  template <class Record>
  void write(const Record& record) {
    writer_.write(1, record);
  }

  void code(Address start, std::string_view name, format::CodeKind kind = format::CodeKind::function) {
    write(format::CodeAdded{
        .time = ++time_, .start = start, .size = 0x100, .kind = kind, .tier = "jit", .function = {name}});
  }

  // Frames are outermost first.
  void sample(std::vector<Address> frames, Nanos weight = 1) {
    write(format::Sample{{.time = ++time_, .tid = 7, .weight = weight}, std::move(frames)});
  }

  // Returns where the next chunk will start.
  size_t end_chunk() {
    writer_.flush();
    return bytes_.size();
  }

  std::string finish() {
    write(format::ProcessEnd{++time_, format::Ending::exited});
    writer_.write(0, format::End{time_});
    writer_.flush();
    return bytes_;
  }

  format::Writer& writer() { return writer_; }

 private:
  std::string bytes_;
  format::Writer writer_;
  Nanos time_ = 0;
};

// Each sample as "outer;inner".
inline std::vector<std::string> stacks_of(const analysis::Profile& profile) {
  std::vector<std::string> stacks;
  for (const analysis::Sample& sample : profile.samples) {
    std::string& text = stacks.emplace_back();
    for (const analysis::FrameId frame : profile.stacks.frames_of(sample.stack)) {
      text.append(text.empty() ? "" : ";").append(profile.function_of(frame).name);
    }
  }
  return stacks;
}

}  // namespace jitscope::testing
