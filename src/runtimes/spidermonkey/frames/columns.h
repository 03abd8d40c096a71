#pragma once

namespace jitscope::spidermonkey {

// How a version of the engine counts the columns in its labels.
enum class Columns { code_points_from_0, utf16_from_1 };

}  // namespace jitscope::spidermonkey
