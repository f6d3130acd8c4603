from hypothesis import HealthCheck, Phase, settings

untimed = settings(deadline=None, suppress_health_check=[HealthCheck.too_slow], database=None)
settings.register_profile("steady", untimed, derandomize=True, max_examples=60)
settings.register_profile("deep", untimed, derandomize=False, max_examples=1200, print_blob=True)
# A mutant need only fail, so time is not spent on shrinking.
unshrunk = [Phase.explicit, Phase.generate]
settings.register_profile("mutants", settings.get_profile("steady"), phases=unshrunk)
settings.load_profile("steady")
