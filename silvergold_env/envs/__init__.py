"""The game behind the interfaces of PettingZoo and Gymnasium."""
