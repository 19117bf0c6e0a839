"""Times one solution in a fresh process, after a warm-up on a tiny book: `python -m benchmarks.solve SOLVER TINY BIG`.

SOLVER is `gamebook`, with two books, or one of Storm's engines, with their PRISM models.
"""

import gc
import json
import signal
import sys
import time

HERO = {"skill": 10, "stamina": 20, "luck": 10}
ENGINES = ("sparse", "hybrid", "dd")
TIME_LIMIT = 90


def with_gamebook(path: str) -> dict[str, float]:
    import gamebook

    return {"win": float(gamebook.odds(gamebook.load(path), set=HERO).win)}


def with_storm(path: str, engine_name: str) -> dict[str, float]:
    """Storm's own defaults, which stop at a precision of 1e-6."""
    import stormpy

    engine, program = stormpy.Engine(engine_name), stormpy.parse_prism_program(path)
    question = stormpy.parse_property('Pmax=? [F "win"]', program)
    model = stormpy.build_model(program, question, engine=engine)
    result = stormpy.model_checking(model, question, only_initial_states=True, engine=engine)
    return {"win": float(stormpy.filter_initial_states(result, model).get_max()), "states": model.nr_states}


def main(solver: str, tiny: str, big: str) -> None:
    def solve(path: str) -> dict[str, float]:
        return with_storm(path, solver) if solver in ENGINES else with_gamebook(path)

    solve(tiny)
    gc.collect()  # or a sweep of what start-up made falls in the timed part
    signal.alarm(TIME_LIMIT)  # with no handler, it ends the process even inside compiled code
    started = time.perf_counter()
    answer = solve(big)
    print(json.dumps({"seconds": time.perf_counter() - started, **answer}))


if __name__ == "__main__":
    main(*sys.argv[1:])
