import pytest

from support.script_runs import Followed, written


def test_the_idioms_of_gym_before_0_26(tmp_path):
    script = """
        import gym.spaces
        from gym import wrappers
        from gym.envs.registration import register
        from gym.envs.toy_text import discrete

        env = gym.make("CliffWalking-v0", max_episode_steps=1)
        print(env.reset(), env.nS, env.env.P[36][0][0][1])
        state, reward, done, info = env.step(0)
        print(state, reward, done, info["TimeLimit.truncated"])

        class Doubled(gym.RewardWrapper):
            def reward(self, reward):
                return 2 * reward
        env = wrappers.Monitor(Doubled(gym.make("CliffWalking-v0")), "videos", force=True)
        print(env.reset(), env.step(0)[:3], env.nA)

        class Coin(discrete.DiscreteEnv):
            def __init__(self):
                super().__init__(2, 1, {0: {0: [(1.0, 1, 7, True)]}}, [1, 0])
        register(id="Coin-v0", entry_point=Coin)
        env = gym.make("Coin-v0")
        print(env.reset(), env.step(0)[:3])

        register(id="Dry-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", kwargs={"is_slippery": False})
        env = gym.make("Dry-v0")
        env.seed(0)
        env.render()
        print(env.step(2)[0], isinstance(env.action_space, gym.spaces.Discrete))
    """
    followed = Followed(tmp_path, script)
    assert followed.printed.startswith("36 48 24\n24 -1 True True\n36 (24, -2, False) 4\n0 (1, 7, True)\n")
    assert followed.printed.endswith("HFFG\n1 True\n")
    assert ["Gymnasium" in followed.notes[0], "CliffWalking-v1" in followed.notes[1]] == [True, True]


@pytest.mark.parametrize("lines", ["s, *_ = env.reset(); a, b, c, d, *_ = env.step(0)", "s = env.reset()[0]"])
def test_the_calls_and_open_wrappers_of_gym_0_26(tmp_path, lines):
    script = f"import gym\nenv = gym.make('FrozenLake-v0')\n{lines}\nprint(s, len(env.P), env.env.nrow)"
    assert Followed(tmp_path, script).printed == "0 16 4\n"


def test_discrete_env_is_supplied_to_a_gym_that_has_dropped_it(tmp_path):
    written(tmp_path, "from gymnasium import Env, spaces", "gym/__init__.py")
    written(tmp_path, "", "gym/envs/__init__.py")
    written(tmp_path, "from gymnasium.envs.toy_text.utils import *", "gym/envs/toy_text/utils.py")
    script = """
        from gym.envs.toy_text import discrete
        env = discrete.DiscreteEnv(2, 1, {0: {0: [(1.0, 1, 7, True)]}}, [1, 0])
        print(env.reset(), env.step(0)[:3])
    """
    followed = Followed(tmp_path, script)
    assert (followed.printed, followed.notes) == ("0 (1, 7, True)\n", [])
