#pragma once

// Turns off V8 flags without invalidating the program's code caches.

#include <cstdint>
#include <string>
#include <vector>

namespace jitscope::v8 {

struct Flag {
  std::string name;
  bool is_number = false;  // From 0 to 255; otherwise it is a switch.
};

struct FlagValue {
  uint8_t* byte;
  uint8_t original;
};

// Only for flags that do not affect bytecode. V8 rejects a code cache that was made under other flags, and
// Node names its compile cache after them. So this keeps V8's hash of its flags unchanged where it can. Call
// it only once: a second call would compute the hash with the first call's flags off. Returns the flags that
// it changed, if it can keep the hash.
std::vector<FlagValue> turn_off_quietly(const std::vector<Flag>& flags);

// Whether turn_off_quietly() can keep that hash on this build.
bool can_turn_off_quietly();

}  // namespace jitscope::v8
