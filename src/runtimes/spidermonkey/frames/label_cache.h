#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "spidermonkey/frames/frame_label.h"
#include "spidermonkey/versions.h"

namespace jitscope::spidermonkey {

// Keeps the labels that were parsed lately, for a thread that takes a stack at every allocation. It is safe
// in a signal handler, if that has not interrupted another use.
class LabelCache {
 public:
  // Null if the label is too long. The result is valid until the next call.
  const FrameLabel* find(std::string_view label) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    Entry& entry = entries_[reinterpret_cast<uint64_t>(label.data()) * kGoldenRatio >> (64 - kIndexBits)];
    if (label.size() > entry.text.size()) return nullptr;
    // The engine uses the memory of a label again.
    if (entry.epoch != epoch_ || label != std::string_view(entry.text.data(), entry.size)) {
      entry.epoch = epoch_;
      entry.size = label.copy(entry.text.data(), label.size());
      entry.parsed.emplace(std::string_view(entry.text.data(), entry.size), kColumns);
    }
    return &*entry.parsed;
  }

  // Call it when a script becomes known, since that can change what a label means.
  void clear() { ++epoch_; }

 private:
  static constexpr int kIndexBits = 10;

  struct Entry {
    uint64_t epoch = 0;
    size_t size = 0;
    FrameLabel::Buffer text;
    std::optional<FrameLabel> parsed;
  };

  std::array<Entry, 1 << kIndexBits> entries_;
  uint64_t epoch_ = 1;
};

}  // namespace jitscope::spidermonkey
