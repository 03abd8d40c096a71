#include "v8/calls/error_lines.h"

#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "javascript/plan.h"
#include "v8/calls/call_api.h"
#include "v8/calls/rewritten_scripts.h"

namespace jitscope::v8 {
namespace {

// v8::Maybe<int>.
struct MaybeColumn {
  bool has_value;
  int value;
};

// Methods of v8::Message.
struct MessageApi {
  Handle (*name)(Handle message) = nullptr;
  Handle (*source)(Handle message, Handle context) = nullptr;
  Handle (*line)(Handle message, Handle context) = nullptr;
  int (*start_position)(Handle message) = nullptr;
  int (*end_position)(Handle message) = nullptr;
  int (*start_column)(Handle message) = nullptr;
  int (*end_column)(Handle message) = nullptr;
  MaybeColumn (*start_column_in)(Handle message, Handle context) = nullptr;
  MaybeColumn (*end_column_in)(Handle message, Handle context) = nullptr;
};

MessageApi message_api;
thread_local NapiEnv* message_env = nullptr;  // Also null while a column is repaired.

bool may_have_hooks(Handle message) {
  return message_env != nullptr && was_rewritten(engine().to_string(message_env, message_api.name(message)));
}

Handle repaired_line(Handle message, Handle context) {
  Handle line = message_api.line(message, context);
  runtimes::guard([&] {
    if (line != nullptr && may_have_hooks(message))
      line = make_string(message_env, javascript::without_insertions(text_of(message_env, line)));
  });
  return line;
}

// How many characters we have inserted on the message's line, before the start or the end of its range.
int inserted_before(Handle message, bool is_end) {
  size_t inserted = 0;
  runtimes::guard([&] {
    const int start = message_api.start_position(message);
    const int position = is_end ? message_api.end_position(message) : start;
    if (start <= 0 || position < start || !may_have_hooks(message)) return;
    const Handle context = engine().current_context(engine().current_isolate());
    const std::u16string source = text_of(message_env, message_api.source(message, context));
    if (source.size() < static_cast<size_t>(position)) return;
    const size_t line_start = source.find_last_of(u"\n\r\u2028\u2029", start - 1) + 1;
    const std::u16string_view part = std::u16string_view(source).substr(line_start, position - line_start);
    inserted = part.size() - javascript::without_insertions(part).size();
  });
  return static_cast<int>(inserted);
}

template <bool kIsEnd>
int repaired_column(Handle message) {
  return (kIsEnd ? message_api.end_column : message_api.start_column)(message)-inserted_before(message,
                                                                                               kIsEnd);
}

// In some builds, the method with a context calls the one without.
template <bool kIsEnd>
MaybeColumn repaired_column_in(Handle message, Handle context) {
  NapiEnv* env = std::exchange(message_env, nullptr);
  MaybeColumn column = (kIsEnd ? message_api.end_column_in : message_api.start_column_in)(message, context);
  message_env = env;
  column.value -= inserted_before(message, kIsEnd);
  return column;
}

template <class Function>
bool wrap_method(const char* name, Function* replacement, Function*& original) {
  Function* function = nullptr;
  return bind(function, {name}) && runtimes::Patch::wrap(function, replacement, original);
}

}  // namespace

bool prepare_to_repair_error_lines() {
  MessageApi& api = message_api;
  const bool is_patched =
      bind(api.name, {"_ZNK2v87Message21GetScriptResourceNameEv"}) &&
      bind(api.source, {"_ZNK2v87Message9GetSourceENS_5LocalINS_7ContextEEE"}) &&
      bind(api.start_position, {"_ZNK2v87Message16GetStartPositionEv"}) &&
      bind(api.end_position, {"_ZNK2v87Message14GetEndPositionEv"}) &&
      wrap_method("_ZNK2v87Message13GetSourceLineENS_5LocalINS_7ContextEEE", repaired_line, api.line) &&
      wrap_method("_ZNK2v87Message14GetStartColumnEv", repaired_column<false>, api.start_column) &&
      wrap_method("_ZNK2v87Message12GetEndColumnEv", repaired_column<true>, api.end_column);
  if (!is_patched) return false;
  // In the builds where these two cannot be wrapped, they only call the two above.
  wrap_method("_ZNK2v87Message14GetStartColumnENS_5LocalINS_7ContextEEE", repaired_column_in<false>,
              api.start_column_in);
  wrap_method("_ZNK2v87Message12GetEndColumnENS_5LocalINS_7ContextEEE", repaired_column_in<true>,
              api.end_column_in);
  return true;
}

void repair_error_lines(NapiEnv* env) { message_env = env; }

}  // namespace jitscope::v8
