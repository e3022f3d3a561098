#pragma once

// What the program and a reader process say to each other. When it is ready, the reader sends `end`
// with its decoder's version. Then the program sends one path at a time. The reader answers each
// with a message for every track, problem and note, and then `end`.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "coverseek/track.hpp"
#include "input/track_file.hpp"

namespace coverseek {

struct Message {
  enum class Kind : std::uint8_t {
    request,  ///< `text` is a path
    track,
    problem,  ///< `text` is the reason, and `track.id` says which of the file's tracks has it
    note,     ///< `text` is for the user, about a file that is still usable
    end,      ///< `text` is why the file is unusable, or empty
  };

  Kind kind = Kind::end;
  std::string text;
  Track track;
};

/// One end of a socket.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// Messages wait until `flush`, or until they fill a buffer.
  void send(const Message& message);
  void flush();
  /// Empty once the other end has gone.
  std::optional<Message> receive();
  /// Ends a `receive` that waits in another thread.
  void shut_down() const;

 private:
  bool fill(std::size_t bytes);

  Descriptor socket_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t taken_ = 0;  // of `incoming_`
};

/// The main loop of a reader process: answers requests on its standard input, which is a socket.
/// It makes the tags of every track valid UTF-8.
void serve_reads(const std::string& decoder,
                 const std::function<void(const std::string& path, const TrackSink&)>& read);

}  // namespace coverseek
