#pragma once

// Observes the records of a series, and keeps the state that a new file needs in order to be read alone. Its
// memory grows with the live processes, threads, code and sampled objects, and not with time.

#include <set>

#include "format/call_records.h"
#include "recorder/output/carried_objects.h"

namespace jitscope::recorder {

class Checkpoint final : public format::Writer::Observer {
 public:
  // `writer` must not have this as its observer meanwhile.
  void write(format::Writer& writer);

  void on_record(uint32_t stream, format::RecordType type, std::string_view payload) override;
  void on_sample(uint32_t stream, const format::Sample& sample) override;
  void on_allocation(uint32_t stream, const format::Allocation& allocation) override;

 private:
  using Record = std::pair<format::RecordType, std::string>;

  struct Thread {
    std::map<format::ThreadEvent, std::string> names;              // These three are encoded records.
    std::map<uint32_t, std::string> open_spans;                    // By depth.
    std::vector<std::pair<std::string, std::string>> open_pauses;  // Each kind and its record.
    std::vector<format::CallEvent> open_calls;
    std::optional<format::Sample> waiting;
  };

  struct Stream {
    std::map<format::RecordType, std::string> latest;  // Types of which only the last record matters.
    std::set<Record> lasting;                          // Records that stay valid to the end.
    std::vector<std::string> rules;                    // Their order matters.
    symbols::ProcessCode code;
    CodeMap<format::ForeignCode> timed_code;
    std::set<std::string> untimed_code;
    CarriedObjects objects;
    std::map<uint32_t, Thread> threads;

    void follow(format::RecordType type, std::string_view payload);
    void follow(const format::Thread& record, std::string_view payload);
    void follow(const format::Marker& record, std::string_view payload);
    void follow(const format::GcBegin& record, std::string_view payload);
    void follow(const format::GcEnd& record, std::string_view payload);
    void follow(const format::CallEvents& record, std::string_view payload);
    void follow(const format::ForeignCode& record, std::string_view payload);
    void write(format::Writer& writer, uint32_t id);
  };

  std::map<uint32_t, Stream> streams_;
};

}  // namespace jitscope::recorder
