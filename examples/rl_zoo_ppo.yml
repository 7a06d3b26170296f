# PPO for RL Baselines3 Zoo, which takes an id without its package:
#   python -m rl_zoo3.train --algo ppo --env CloudSense-v0 --gym-packages cloudsense \
#       --conf-file examples/rl_zoo_ppo.yml
CloudSense-v0: &usual
  policy: MlpPolicy
  n_timesteps: 2000000
  n_envs: 128
  n_steps: 32
  batch_size: 1024
  n_epochs: 4
  learning_rate: 0.001
  gamma: 0.95
  gae_lambda: 0.8

Investigator-v0: *usual
FraudArenaRole-v0: *usual
ESC-v0: *usual
