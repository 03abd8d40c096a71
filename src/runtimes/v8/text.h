#pragma once

#include <jitscope/jitscope.h>

#include <string_view>

namespace jitscope::v8 {

inline jitscope_text text(std::string_view view) { return {view.data(), view.size()}; }

}  // namespace jitscope::v8
