#pragma once

// Detects generated code whose memory has been unmapped, and reports it as removed. Engines do not say when
// they free code. If an engine maps new addresses for each heap page, later code never overwrites the old
// either, so it would be tracked forever.

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "format/records.h"

namespace jitscope::recorder {

class UnmappedCode {
 public:
  // The text of /proc/PID/maps, and the time just after it was read.
  struct Mappings {
    std::string text;
    Nanos time = 0;
  };
  using Look = std::function<Mappings()>;
  using Remove = std::function<void(const format::CodeRemoved&)>;

  UnmappedCode(Look look, Remove remove) : look_(std::move(look)), remove_(std::move(remove)) {}

  // Call before the record that puts code at `start` is written.
  void note(Nanos time, Address start);

 private:
  void mark();
  void sweep(Nanos time);

  Look look_;
  Remove remove_;
  std::map<Address, bool> pages_;  // Pages with code. True if one was found unmapped and has no newer code.
  size_t new_pages_ = 0;           // Since the last look.
  std::optional<Nanos> marked_at_;
};

}  // namespace jitscope::recorder
