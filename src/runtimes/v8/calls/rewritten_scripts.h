#pragma once

// Remembers which scripts of the calling thread's isolate have call hooks. V8's code events identify a script
// only by its name. Its call sites also have a hash of the text, which tells apart scripts that share a name,
// as those of node:vm often do.

#include <string_view>

#include "javascript/column_shifts.h"

namespace jitscope::v8 {

bool has_rewritten_scripts();
bool was_rewritten(std::string_view url);

// Whether scripts with different texts have had this name, and one of them has hooks.
bool is_shared_name(std::string_view url);

// Null if the script's columns are those of its file. Valid until the next script is compiled. Without a
// hash, the script is the latest of that name.
const javascript::ColumnShifts* shifts_of(std::string_view url, std::string_view hash = {});

// Call one of these before V8 compiles a script, since it announces code meanwhile.
void note_plain_script(std::string_view url);
void note_rewritten_script(std::string_view url, std::u16string_view text, javascript::ColumnShifts shifts);

// Gives V8's id to the latest rewritten script of that name, once it is compiled.
void note_script_id(std::string_view url, int id);
const javascript::ColumnShifts* shifts_of_script(int id);

void forget_rewritten_scripts();

}  // namespace jitscope::v8
