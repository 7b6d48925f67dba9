// Delete this file when lib/natural/ defines these two functions.
#include "natural/natural.hpp"
#include "parallel/errors.hpp"

namespace barron::natural {

std::unique_ptr<Method> make_method(const Problem&, const Settings&, Random, Communicator) {
  throw InputError("--method natural is not built: delete lib/solve/natural_pending.cpp");
}

std::unique_ptr<Solution> load_solution(const Record&) {
  throw InputError("--method natural is not built: delete lib/solve/natural_pending.cpp");
}

}  // namespace barron::natural
