"""FraudArena: ad review where evidence has to be bought."""
