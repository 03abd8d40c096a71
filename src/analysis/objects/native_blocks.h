#pragma once

// Blocks from malloc, as opposed to the collector's objects. A profile has them only if LoadOptions::native
// asked, and then both kinds are in the same lists. A report sets one kind aside before it adds anything up.

#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct SetAside {
  std::vector<Allocation> allocations;
  std::vector<Allocation> carried;
  std::vector<AllocationPeriod> periods;
};

// Leaves only the collector's objects in the profile.
SetAside set_native_aside(Profile& profile);

// Swaps the profile's kind for the one that was set aside.
void exchange(Profile& profile, SetAside& other);

// For a profile that has one kind.
bool shows_native(const Profile& profile);

// Whether any process sampled malloc, even if its blocks were not loaded.
bool has_native_blocks(const Profile& profile);

// The part of a block's stack that ends in the program's own managed function. It is the whole stack if there
// is no managed frame.
StackId owner_of_block(const Profile& profile, StackId stack);

// The part of its stack that ends in the function to which an object or a block is attributed.
inline StackId site_of(const Profile& profile, const Allocation& object) {
  return object.is_native ? owner_of_block(profile, object.stack) : object.stack;
}

}  // namespace jitscope::analysis
