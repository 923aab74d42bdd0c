// The theme follows the system's, until the user chooses one.

const THEME = 'quayside.theme';

export function switchTheme() {
  const isDark = (localStorage.getItem(THEME) ?? (matchMedia('(prefers-color-scheme: dark)').matches && 'dark')) === 'dark';
  localStorage.setItem(THEME, isDark ? 'light' : 'dark');
  applyTheme();
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? '';
}
