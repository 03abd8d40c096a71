#pragma once

#include <string>
#include <vector>

namespace jitscope::v8 {

struct Flag {
  std::string name;
  bool is_number = false;  // From 0 to 255; otherwise it is a switch.
};

// Turns off flags that do not concern bytecode. V8 rejects code caches that were made under other flags, and
// Node names its compile cache after them, so this leaves V8's hash of its flags as it was where it can.
// A second call would work the hash out with the first one's flags off.
void turn_off_quietly(const std::vector<Flag>& flags);

// Otherwise turn_off_quietly() changes that hash.
bool can_turn_off_quietly();

}  // namespace jitscope::v8
