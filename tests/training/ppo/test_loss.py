import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from silvergold_agents.networks.scoring import score_moves
from silvergold_env.sb3 import SilverGoldVecEnv
from silvergold_training.ppo.loss import Minibatch, ppo_loss
from silvergold_training.ppo.settings import PPO


class AsOurs(torch.nn.Module):
    """The layers of sb3-contrib's own policy, so that nothing of ours is on its side of the comparison."""

    def __init__(self, policy):
        super().__init__()
        self.policy = policy

    def forward(self, observations, masks):
        for_policy, for_value = self.policy.mlp_extractor(observations.flatten(1))
        return self.policy.action_net(for_policy), self.policy.value_net(for_value)[:, 0]


def test_the_loss_and_its_gradients_equal_sb3_contribs_on_the_same_batch():
    ppo = PPO(clip=0.1, entropy=0.05, value_weight=0.7)
    theirs = MaskablePPO(
        MaskableActorCriticPolicy,
        SilverGoldVecEnv(8, reward="score"),
        n_steps=32,
        batch_size=256,
        n_epochs=1,
        clip_range=ppo.clip,
        ent_coef=ppo.entropy,
        vf_coef=ppo.value_weight,
        max_grad_norm=np.inf,
        seed=0,
        device="cpu",
    ).learn(256)
    with torch.no_grad():  # so that some ratios are clipped
        theirs.policy.action_net.bias += 0.1 * torch.randn(2049)
    ours = AsOurs(MaskableActorCriticPolicy(theirs.observation_space, theirs.action_space, lambda _: 0))
    ours.policy.load_state_dict(theirs.policy.state_dict())
    sample = next(theirs.rollout_buffer.get())

    theirs.train()
    columns = sample.observations, sample.action_masks, sample.actions.flatten().long(), sample.old_log_prob
    batch = Minibatch(*columns, sample.advantages, sample.returns)
    loss, figures = ppo_loss(score_moves(ours, batch.observations, batch.masks), batch, ppo)
    loss.backward()

    logged = theirs.logger.name_to_value
    assert 0.1 < figures["clip_fraction"] < 0.9
    for name, figure in (figures | {"loss": loss}).items():
        their_name = name.replace("policy_loss", "policy_gradient_loss")
        assert figure.item() == pytest.approx(logged[f"train/{their_name}"], rel=1e-4, abs=1e-6), name
    gradients = (
        {name: each.grad for name, each in policy.named_parameters()} for policy in (ours.policy, theirs.policy)
    )
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)
