#pragma once

// Works out what size of leak a recording rules out, and which heaps have too little evidence to judge.

#include <string>
#include <vector>

#include "analysis/objects/leak_evidence.h"
#include "analysis/objects/leaks.h"

namespace jitscope::analysis {

// Sets all of `leaks` but its rows, from the evidence of each heap.
void add_verdict(const Profile& profile, std::vector<leak_check::Evidence> heaps, Leaks& leaks);

// Replaces all but the first few by their number. `things` says what they are about.
void shorten_doubts(std::vector<std::string>& doubts, const char* things);

// For a result without rows.
std::string verdict_text(const Leaks& leaks);

}  // namespace jitscope::analysis
