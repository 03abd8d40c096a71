#pragma once

// SpiderMonkey names a method without its class. This keeps an outline of each script that has classes, in
// bounded memory that is never freed, so that any thread's signal handler can read it.

#include <cstdint>
#include <string_view>

namespace jitscope::spidermonkey {

// Call before the script is compiled. A name that is used for two different texts gets no classes.
void note_script(std::string_view file, uint32_t first_line, std::string_view utf8);
void note_script(std::string_view file, uint32_t first_line, std::u16string_view utf16);

// The class in whose body that place directly lies, or "". Columns count code points, from 0.
std::string_view class_at(std::string_view file, uint32_t line, uint32_t column);

}  // namespace jitscope::spidermonkey
