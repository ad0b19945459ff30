"""SARSA, written by hand. Try:

rlplay cliff -a examples/my_sarsa.py:MySarsa
rlplay diff cliff -a examples/my_sarsa.py:MySarsa -a sarsa
"""


class MySarsa:
    """Learns the values of the policy that it follows."""

    epsilon = 0.1  # a default, which -s epsilon=0.2 overrides

    def act(self, state, observation, now):
        # ε-greedy, unless learn has chosen this action already.
        return self.policy.keep_promise(self.q.at(state), now)

    def learn(self, t, now):
        q = self.q
        if t.terminated:
            target = t.reward
        else:
            next_action = self.policy.choose_next(q.at(t.next_state), t, now)
            target = t.reward + self.gamma * q[t.next_state, next_action]
        # Every write to the table is recorded, for the panes and for "why".
        q[t.state, t.action] += self.alpha * (target - q[t.state, t.action])
